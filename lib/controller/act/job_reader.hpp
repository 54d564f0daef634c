// Reads the jobs that no watch vouches for, since a job that is missing from a cache may exist all the same.
#pragma once

#include "controller/cache/flow_cache.hpp"
#include "controller/cache/job_cache.hpp"

namespace jobflow::controller {

class JobReader {
 public:
  JobReader(const Context& context, FlowCache& flows, JobCache& jobs) : context_(context), flows_(flows), jobs_(jobs) {}

  // Reads each Unconfirmed job that is due, and asks for a pass when the next one is.
  void confirm(FlowState& state, FlowJobs& jobs);
  // Looks for recorded jobs under every served kind. Each ends up in the cache, if only as Gone.
  void seek(FlowState& state, const std::vector<std::string>& names);

 private:
  void on_read(const std::string& owner, model::JobKind kind, const std::string& name, const std::string& uid,
               const kube::Response& reply);
  void seek_from(const std::string& owner, const std::string& name, std::size_t kind_index);
  void give_up(FlowState& state, const std::string& name);

  const Context& context_;
  FlowCache& flows_;
  JobCache& jobs_;
};

}  // namespace jobflow::controller
