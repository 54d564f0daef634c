// Asks the API server about jobs that the watches do not show, since a job that is missing from the cache may still
// exist.
#pragma once

#include <set>

#include "controller/cache/job_cache.hpp"
#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"

namespace jobflow::controller {

class JobReader {
 public:
  JobReader(const FlowContext& context, const RecordStore& records, JobCache& cache)
      : context_(context), records_(records), cache_(cache) {}

  // Reads each Unconfirmed job that is due, and asks for a pass when the next one is.
  void confirm(std::span<const model::NodeId> changed);
  // Has the next confirm() read the job at once, since a delete may have removed it.
  void confirm_soon(const model::Job& job);

  // Looks for the recorded jobs of these nodes under every served kind. Each ends up in the cache, if only as Gone.
  void seek(std::span<const model::NodeId> nodes);
  bool idle() const { return polls_.empty(); }

 private:
  using JobName = std::pair<model::JobKind, std::string>;
  struct Poll {
    std::string uid;
    Instant next_read;
    bool busy = false;
    bool being_deleted = false;
    Epoch list = 0;       // the last list that lacked the job
    bool failed = false;  // the last read did not return a job
  };
  struct Sought {
    model::NodeId node;
    model::Attempt attempt;
    std::string job;
    std::vector<model::JobKind> kinds;
  };

  model::JobTable& jobs() const { return cache_.of(context_.key()); }
  void on_read(const JobName& name, const std::string& uid, const kube::Response& reply);
  void seek_from(const Sought& sought, std::size_t kind_index, const Slot& slot);
  bool has_job(const Sought& sought) const;
  void give_up(const Sought& sought);

  const FlowContext& context_;
  const RecordStore& records_;
  JobCache& cache_;
  std::map<JobName, Poll> polls_;
  std::set<model::NodeId> seeking_;
  Backoff unreachable_;
};

}  // namespace jobflow::controller
