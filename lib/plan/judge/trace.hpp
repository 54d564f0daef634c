// A *trace* lists the runs and skips that a run or skip came after. An edit uses it to tell what has become stale.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// The trace that a run of the node would have, if it started now.
model::RunRefs trace_of_start(const Pass& pass, const Node& node);
// The trace that a skip of the node would have now. A skip by the node's own `if` includes all that a start would.
model::RunRefs trace_of_skip(const Pass& pass, const Node& node, bool by_own_if);

// How an item's trace names the present run of its twin.
model::RunRef run_as_twin(const model::NodeRecord& twin);
// Whether the node's own trace has the target's present run or skip.
bool directly_follows(const model::NodeRecord& node, const model::NodeRecord& target);
// Whether `ancestor` is among `runs`, or can be reached from them by following traces.
bool descends_from(const model::Record& record, model::RunRefs runs, model::RunRef ancestor);

// The nodes whose values the node's references take.
std::vector<const Node*> sources_of_values(const Node& node);

// Replaces a long trace with positions among the steps, to keep the job's annotation small. It does so only once the
// list of steps is stored, since the positions cannot be read without that.
void shorten_trace(const Pass& pass, model::AttemptRecord& attempt);
// Reverses shorten_trace(). `steps` must be those of the attempt's generation.
model::RunRefs read_shortened_trace(const model::AttemptRecord& attempt, std::span<const model::NodeId> steps);

}  // namespace jobflow::plan
