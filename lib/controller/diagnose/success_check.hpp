// Keeps a job of one flow from counting as a success if one of its pods was cut short. It makes no request.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "controller/diagnose/job_pod_watch.hpp"
#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class SuccessCheck {
 public:
  SuccessCheck(const FlowContext& context, const JobPodWatch& pods, const RecordStore& records,
               const model::JobTable& jobs)
      : context_(context), pods_(pods), records_(records), jobs_(jobs) {}

  // Call before each pass. Adds a finding for each success that is false, or cannot be trusted yet. Returns the nodes
  // whose success was in doubt until now, which the planner has to look at again.
  std::vector<model::NodeId> review(std::span<const model::NodeId> changed, plan::Findings& findings);
  bool awaits(model::NodeId node) const { return unverified_since_.contains(node); }
  bool idle() const { return unverified_since_.empty(); }

 private:
  const model::Job* unrecorded_success(model::NodeId node) const;
  void explain_by_eviction(model::NodeId node, plan::Finding& finding) const;
  void review(model::NodeId node, Instant since, plan::Findings& findings);

  const FlowContext& context_;
  const JobPodWatch& pods_;
  const RecordStore& records_;
  const model::JobTable& jobs_;
  std::map<model::NodeId, Instant> unverified_since_;
};

}  // namespace jobflow::controller
