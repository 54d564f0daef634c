// The record that a job carries, from which its attempt can be recorded after a crash.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// Describes the attempt that the node would start now. The node's condition must hold.
model::AttemptRecord next_attempt(const Pass& pass, const Node& node);

// Records the node's next attempt as one without a job, as for a cached result. The caller must end it at once.
void start_without_job(Pass& pass, const Node& node);

}  // namespace jobflow::plan
