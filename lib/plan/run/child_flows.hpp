// The planner's rules for sub-flows. A child flow is treated as a job, with two differences: it is stopped where a job
// would be deleted, and its node's next run may edit it in place, so that the child reruns only what is stale.
#pragma once

#include "plan/expand/nodes.hpp"
#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Decides whether a node that has no run keeps the child flow of its last run. It does if the only reason to run again
// is a change of its own definition, or a raised `retry`.
void review_child_flow(Pass& pass, const Node& node);

// Whether the job is a child flow that has ended. Its cancellation is then over, although the object still exists.
bool has_stopped_in_place(const model::Job& job);

}  // namespace jobflow::plan
