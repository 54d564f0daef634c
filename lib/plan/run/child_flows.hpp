// All that the planner knows of sub-flows. A child flow is a job that is stopped in place of being deleted, and that
// its node's next run may keep: that run then edits it, and the child reruns only what is stale.
#pragma once

#include "plan/expand/nodes.hpp"
#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Decides whether a node that has no run keeps the child of its last one. It does if nothing but its own definition has
// changed since, or its `retry` was raised.
void review_child_flow(Pass& pass, const Node& node);

// Whether the cancellation of this job is over although the job is still there.
bool has_stopped_in_place(const model::Job& job);

}  // namespace jobflow::plan
