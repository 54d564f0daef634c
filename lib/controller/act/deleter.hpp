// Deletes the jobs that the planner names, and a flow whose time to live is over. A child flow that is cancelled is
// stopped instead, so that its handlers run.
#pragma once

#include "controller/act/job_reader.hpp"
#include "controller/cache/flow_cache.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class Deleter {
 public:
  Deleter(const FlowContext& context, model::JobTable& jobs, JobReader& reader)
      : context_(context), jobs_(jobs), reader_(reader) {}

  // Call before each pass. If a job is still there a while after its delete, this lets the planner ask for another.
  void expire_requests();
  bool idle() const { return requested_.empty(); }
  // Sends as many deletes as there are free slots. The planner names the rest again in a later pass.
  void delete_jobs(std::span<const plan::Deletion> deletions);
  void delete_flow(CachedFlow& cached, FlowCache& flows);

 private:
  struct Target {
    model::JobKind kind;
    std::string name;
    std::string uid;
    bool only_stops = false;
  };

  // Returns null once the job is gone.
  const model::Job* find(const Target& target) const;
  void on_reply(const Target& target, const kube::Response& reply);

  const FlowContext& context_;
  model::JobTable& jobs_;
  JobReader& reader_;
  std::multimap<Instant, Target> requested_;  // by when the delete may be sent again
  Backoff flow_delete_;
  bool deleting_flow_ = false;
};

}  // namespace jobflow::controller
