// Deletes the jobs that the planner names, and a flow whose time to live is over. To cancel a child flow, it stops it.
#pragma once

#include "controller/act/job_reader.hpp"
#include "controller/cache/flow_cache.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class Deleter {
 public:
  Deleter(const FlowContext& context, model::JobTable& jobs, JobReader& reader)
      : context_(context), jobs_(jobs), reader_(reader) {}

  // Before each pass: lets the planner name again the jobs that have outlasted their deletes.
  void expire_requests();
  bool idle() const { return requested_.empty(); }
  // Takes as many as there are slots for.
  void delete_jobs(std::span<const plan::Deletion> deletions);
  void delete_flow(CachedFlow& cached, FlowCache& flows);

 private:
  struct Target {
    model::JobKind kind;
    std::string name;
    std::string uid;
    bool only_stops = false;
  };

  // Null once it is gone.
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
