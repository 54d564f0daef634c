// How a step that fans out stands, given its items.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

struct Conclusion {
  model::NodeState state = model::NodeState::Waiting;  // until it has ended
  model::SkipCause cause = model::SkipCause::None;     // if Skipped or Cancelled
  Verdict condition;

  bool ended() const { return state != model::NodeState::Waiting; }
  bool stopped() const { return cause != model::SkipCause::None; }
};

// `head` is the step's own node.
Conclusion conclude(const Pass& pass, const Nodes& nodes, const Counters& counters, NodeIndex head, Halt halt);
// For one that has ended.
void record_conclusion(Pass& pass, const Nodes& nodes, NodeIndex head, const Conclusion& conclusion);
// Gives the step its run, unless it has one.
void fan_out(Pass& pass, const Nodes& nodes, NodeIndex head);

}  // namespace jobflow::plan
