// Skips and cancellations. A flow *halts* when its failure or success policy, `stop` or its `timeout` ends it early.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// Handlers run through a halt. What an edit has asked for since runs through that of a policy.
bool is_spared_by_halt(const Nodes& nodes, NodeIndex index);

// Why a node without a live job will not run, or None.
model::SkipCause skip_cause(const Nodes& nodes, NodeIndex index, const Verdict& condition, Halt halt);
void skip(Pass& pass, const Nodes& nodes, NodeIndex index, const Verdict& condition, model::SkipCause cause);

// Why a node's live job is cancelled, or None.
model::SkipCause cancel_cause(const Pass& pass, const Nodes& nodes, NodeIndex index, Halt halt);
void cancel(Pass& pass, const model::NodeRecord& node, model::SkipCause cause);
// In words. `condition` need not be the cause.
model::Note why_stopped(const Pass& pass, const Verdict& condition, model::SkipCause cause);

}  // namespace jobflow::plan
