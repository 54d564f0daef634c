// A flow *halts* when its failure policy, its success policy, `stop` or its `timeout` ends it early.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// Which of the three halts apply.
struct Halts {
  bool failure = false;
  bool success = false;
  bool interruption = false;

  bool operator==(const Halts&) const = default;
  // The policy that halts the flow, or None. If both do, the failure policy wins.
  model::SkipCause policy() const;
};

// The halts that the spec and the present states of the steps call for, whatever the record says.
Halts grounds_for_halts(const Pass& pass, const Counters& counters);
// The halts in force: the policy's halt that the record holds, and an interruption by `stop` or the flow's timeout.
Halts present_halts(const Pass& pass);

// Whether `halts` includes a halt of this cause, and that halt does not spare the node.
bool is_halted_by(const Node& node, Halts halts, model::SkipCause cause);
// The halt that skips the node while it has no live job, or None.
model::SkipCause halt_that_skips(const Node& node, Halts halts);
// The halt that cancels the node's live job, or None.
model::SkipCause halt_that_cancels(const Pass& pass, const Node& node, Halts halts);
// The reason and message for a node that this halt has skipped or cancelled.
model::Note halt_note(const Pass& pass, model::SkipCause halt);

// Stopped or TimedOut, if that is how the flow ends.
std::optional<model::Outcome> interruption_of(const Pass& pass, const Counters& counters);
// How the flow has gone, once only `finally` steps are left.
model::Outcome outcome_of(const Pass& pass, const Counters& counters);

}  // namespace jobflow::plan
