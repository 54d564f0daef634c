#include "plan/run/halt.hpp"

#include <fmt/core.h>

namespace jobflow::plan {
namespace {

using model::SkipCause;

model::Note halt_note(const Pass& pass, SkipCause halt) {
  if (halt == SkipCause::Interruption) {
    return pass.record.flow().timed_out() ? model::Note{"FlowTimedOut", "The flow's timeout has passed"}
                                          : model::Note{"FlowStopped", "The flow was stopped"};
  }
  if (halt == SkipCause::Success) return {"SuccessPolicyMet", "The flow's successPolicy was met without it"};
  return {"FlowFailed", "Another step failed, and the failurePolicy stops the flow"};
}

}  // namespace

model::Note skip_note(const Verdict& condition) {
  if (condition.unmet) return {"ConditionNotMet", "Its `if` does not hold: " + *condition.unmet};
  const model::NodeRecord& target = *condition.target;
  std::string_view outcome = "was skipped";
  if (target.state == model::NodeState::Succeeded) outcome = "succeeded";
  if (target.state == model::NodeState::Failed) outcome = "failed";
  if (target.state == model::NodeState::Cancelled) outcome = "was cancelled";
  return {"ConditionNotMet", fmt::format("Its condition can no longer hold: {} {}", target.name, outcome)};
}

bool is_spared_by_halt(const Nodes& nodes, NodeIndex index) {
  return nodes.group_of(index).handler || nodes[index].record->reopened;
}

SkipCause skip_cause(const Nodes& nodes, NodeIndex index, const Verdict& condition, Halt halt) {
  const SkipCause recorded = nodes[index].record->skip_cause;
  SkipCause by_halt = is_spared_by_halt(nodes, index) ? SkipCause::None : halt.policy;
  // Of the two, the one that came first stays the cause.
  if (halt.interrupted && !nodes.group_of(index).handler &&
      (by_halt == SkipCause::None || recorded == SkipCause::Interruption))
    by_halt = SkipCause::Interruption;
  const bool skipped_by_this_halt = by_halt != SkipCause::None && by_halt == recorded;
  return condition.never() && !skipped_by_this_halt ? condition.cause : by_halt;
}

void skip(Pass& pass, const Nodes& nodes, NodeIndex index, const Verdict& condition, SkipCause cause) {
  model::RunRefs after;
  for (const GroupIndex target : nodes.group_of(index).targets) {
    const model::NodeRecord& node = *nodes.head_of(target).record;
    if (node.finished()) after.push_back(node.current_run());
  }
  const bool by_condition = condition.cause == cause && cause != SkipCause::Interruption;
  pass.record.skip(nodes[index].id, cause, by_condition ? skip_note(condition) : halt_note(pass, cause),
                   std::move(after));
}

SkipCause cancel_cause(const Pass& pass, const Nodes& nodes, NodeIndex index, Halt halt) {
  const bool cancels =
      halt.policy == SkipCause::Success ||
      (halt.policy == SkipCause::Failure && pass.spec().failure.action == model::FailureAction::Cancel);
  if (cancels && !is_spared_by_halt(nodes, index) && (!pass.spec().suspend || halt.interrupted)) return halt.policy;
  return halt.interrupted && !nodes.group_of(index).handler ? SkipCause::Interruption : SkipCause::None;
}

void cancel(Pass& pass, model::NodeId id, SkipCause cause) {
  pass.record.cancel(id, cause, halt_note(pass, cause), pass.in.now);
}

}  // namespace jobflow::plan
