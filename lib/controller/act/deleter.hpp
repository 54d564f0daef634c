// Deletes the jobs that the planner names, and a flow whose time to live is over.
#pragma once

#include "controller/cache/flow_cache.hpp"
#include "controller/cache/job_cache.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

class Deleter {
 public:
  Deleter(const Context& context, FlowCache& flows, JobCache& jobs) : context_(context), flows_(flows), jobs_(jobs) {}

  void delete_jobs(FlowState& state, FlowJobs& jobs, const std::vector<plan::Deletion>& deletions);
  void delete_flow(FlowState& state);

 private:
  void on_reply(const std::string& owner, model::JobKind kind, const std::string& name, const std::string& uid,
                const kube::Response& reply);

  const Context& context_;
  FlowCache& flows_;
  JobCache& jobs_;
};

}  // namespace jobflow::controller
