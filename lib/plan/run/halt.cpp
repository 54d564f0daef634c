#include "plan/run/halt.hpp"

#include <fmt/core.h>

namespace jobflow::plan {
namespace {

using model::SkipCause;

model::Note halt_note(SkipCause halt) {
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

SkipCause skip_cause(const Nodes& nodes, NodeIndex index, const Verdict& condition, SkipCause halt) {
  const SkipCause by_halt = is_spared_by_halt(nodes, index) ? SkipCause::None : halt;
  const bool skipped_by_this_halt = by_halt != SkipCause::None && by_halt == nodes[index].record->skip_cause;
  return condition.never() && !skipped_by_this_halt ? condition.cause : by_halt;
}

void skip(Pass& pass, const Nodes& nodes, NodeIndex index, const Verdict& condition, SkipCause cause) {
  model::RunRefs after;
  for (const GroupIndex target : nodes.group_of(index).targets) {
    const model::NodeRecord& node = *nodes.head_of(target).record;
    if (node.finished()) after.push_back(node.current_run());
  }
  pass.record.skip(nodes[index].id, cause, condition.cause == cause ? skip_note(condition) : halt_note(cause),
                   std::move(after));
}

bool halt_cancels(const Pass& pass, const Nodes& nodes, NodeIndex index, SkipCause halt) {
  if (halt == SkipCause::None || pass.spec().suspend || is_spared_by_halt(nodes, index)) return false;
  return halt == SkipCause::Success || pass.spec().failure.action == model::FailureAction::Cancel;
}

void cancel(Pass& pass, model::NodeId id, SkipCause halt) {
  pass.record.cancel(id, halt, halt_note(halt), pass.in.now);
}

}  // namespace jobflow::plan
