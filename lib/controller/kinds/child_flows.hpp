// Passes a flow's `suspend` on to its child flows, and decides whether a new child may be created.
#pragma once

#include <set>

#include "controller/cache/flow_cache.hpp"
#include "controller/flow_context.hpp"
#include "jobs/jobs.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class ChildFlows {
 public:
  ChildFlows(const FlowContext& context, FlowCache& flows, model::JobTable& jobs)
      : context_(context), flows_(flows), jobs_(jobs) {}

  // Call after each pass. Gives each live child the parent's `suspend`.
  void follow_suspend(std::span<const model::NodeId> changed);
  bool idle() const { return to_check_.empty(); }

  // Why the flow may not have one more live child at present.
  std::optional<model::Note> why_full(const plan::Launches& launches) const;
  // Validates the spec of a rendered child, and returns what is wrong with it.
  std::optional<model::Note> check(const jobs::Rendered& child, const jobs::Order& order) const;

 private:
  // False if the node has to be looked at again.
  bool follow_suspend(const model::Job& child);

  const FlowContext& context_;
  FlowCache& flows_;
  model::JobTable& jobs_;
  std::set<model::NodeId> to_check_;
  std::set<model::NodeId> busy_;
  Backoff failing_;
};

}  // namespace jobflow::controller
