// How a step that fans out ends, given its items.
#pragma once

#include "plan/judge/skip.hpp"

namespace jobflow::plan {

struct Conclusion {
  model::NodeState state = model::NodeState::Waiting;  // stays Waiting until the step has ended
  model::SkipCause cause = model::SkipCause::None;     // if Skipped or Cancelled
  Verdict condition;

  bool ended() const { return state != model::NodeState::Waiting; }
  bool stopped() const { return cause != model::SkipCause::None; }
};

// Judges by the items and the list alone, which is all that counts once an item has run.
Conclusion conclude_by_items(const Pass& pass, const Counters& counters, const Group& group);
// Like conclude_by_items(), but until an item has run the step can also wait or be skipped as any other step.
// `condition` is the result of judge_step().
Conclusion conclude(const Pass& pass, const Counters& counters, const Group& group, const Verdict& condition,
                    bool lacks_approval);

// `conclusion.ended()` must be true.
void record_conclusion(Pass& pass, Skipper& skipper, const Group& group, const Conclusion& conclusion);
// Gives the step's head its run, unless it has one.
void fan_out(Pass& pass, const Group& group);

}  // namespace jobflow::plan
