#include "plan/judge/halt.hpp"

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

model::Note skip_note(const Verdict& condition) {
  if (condition.unmet) return {"ConditionNotMet", "Its `if` does not hold: " + *condition.unmet};
  const model::NodeRecord& target = *condition.target;
  std::string_view outcome = "was skipped";
  if (target.state == model::NodeState::Succeeded) outcome = "succeeded";
  if (target.state == model::NodeState::Failed) outcome = "failed";
  if (target.state == model::NodeState::Cancelled) outcome = "was cancelled";
  return {"ConditionNotMet",
          fmt::format("Its condition can no longer hold: {} {}", target.is_item() ? "its twin" : target.name, outcome)};
}

// Thousands of items would keep the same words, and describe() can find them again.
model::Note to_keep(const model::NodeRecord& node, model::Note note) {
  if (node.is_item()) note.message.clear();
  return note;
}

}  // namespace

model::Note why_stopped(const Pass& pass, const Verdict& condition, SkipCause cause) {
  if (condition.cause == cause && cause != SkipCause::Interruption) return skip_note(condition);
  return cause == SkipCause::Condition ? model::Note{"ConditionNotMet", "Its condition could no longer hold"}
                                       : halt_note(pass, cause);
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
  pass.record.skip(nodes[index].id, cause, to_keep(*nodes[index].record, why_stopped(pass, condition, cause)),
                   std::move(after));
}

SkipCause cancel_cause(const Pass& pass, const Nodes& nodes, NodeIndex index, Halt halt) {
  const bool cancels =
      halt.policy == SkipCause::Success ||
      (halt.policy == SkipCause::Failure && pass.spec().failure.action == model::FailureAction::Cancel);
  if (cancels && !is_spared_by_halt(nodes, index) && (!pass.spec().suspend || halt.interrupted)) return halt.policy;
  return halt.interrupted && !nodes.group_of(index).handler ? SkipCause::Interruption : SkipCause::None;
}

void cancel(Pass& pass, const model::NodeRecord& node, SkipCause cause) {
  pass.record.cancel(node.id, cause, to_keep(node, halt_note(pass, cause)), pass.in.now);
}

}  // namespace jobflow::plan
