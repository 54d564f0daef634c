// The record that a job carries, from which its attempt can be recorded after a crash.
#pragma once

#include "plan/expand/nodes.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {

// For a node whose condition holds.
model::AttemptRecord next_attempt(const Pass& pass, const Nodes& nodes, NodeIndex index);

// What a run of the node would come after, if it started now.
model::RunRefs predecessors_now(const Pass& pass, const Nodes& nodes, NodeIndex index);
// The nodes that its references name.
std::vector<NodeIndex> sources_of_values(const Pass& pass, const Nodes& nodes, NodeIndex index);

// Reads AttemptRecord::after_steps. `steps` are those of the attempt's generation.
model::RunRefs runs_at_positions(const model::AttemptRecord& attempt, std::span<const model::NodeId> steps);

// Records the next attempt, which the caller ends at once.
void start_without_job(Pass& pass, const Nodes& nodes, NodeIndex index);

}  // namespace jobflow::plan
