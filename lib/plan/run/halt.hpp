// Skips and cancellations. A flow *halts* when its failure or success policy ends it early.
#pragma once

#include "plan/run/conditions.hpp"

namespace jobflow::plan {

// Handlers run through a halt, and so does what an edit has asked for since.
bool is_spared_by_halt(const Nodes& nodes, NodeIndex index);

// Why a node without a live job will not run, or None.
model::SkipCause skip_cause(const Nodes& nodes, NodeIndex index, const Verdict& condition, model::SkipCause halt);
void skip(Pass& pass, const Nodes& nodes, NodeIndex index, const Verdict& condition, model::SkipCause cause);

// For a node with a live job.
bool halt_cancels(const Pass& pass, const Nodes& nodes, NodeIndex index, model::SkipCause halt);
void cancel(Pass& pass, model::NodeId id, model::SkipCause halt);
// For a condition that can never hold.
model::Note skip_note(const Verdict& condition);

}  // namespace jobflow::plan
