#include "plan/judge/conclusion.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "plan/judge/halt.hpp"
#include "plan/run/approval.hpp"
#include "plan/run/next_attempt.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;
using model::SkipCause;

constexpr std::size_t max_name_bytes = 200;

// A skip keeps the cause that it has, if that is still one.
SkipCause halt_among(const Counters::Items& items, SkipCause recorded) {
  for (const SkipCause cause : {recorded, SkipCause::Interruption, SkipCause::Failure, SkipCause::Success}) {
    if (cause > SkipCause::Condition && items.stopped.at(static_cast<std::size_t>(cause)) > 0) return cause;
  }
  return SkipCause::None;
}

model::Note failure_note(const Nodes& nodes, const Group& group) {
  if (!group.list.refusal.reason.empty()) return group.list.refusal;
  auto failed = std::views::filter(group.items(),
                                   [&](NodeIndex index) { return nodes[index].record->state == NodeState::Failed; });
  const auto count = std::ranges::distance(failed);
  const std::uint32_t allowed = group.step->for_each->max_failures;
  const model::NodeRecord& first = *nodes[failed.front()].record;
  return {std::string(model::failure::items_failed),
          fmt::format("{} of {} items failed{}. {}: {}: {}", count, group.size(),
                      allowed == 0 ? "" : fmt::format(", and maxFailures is {}", allowed),
                      shorten(nodes.name(failed.front()), max_name_bytes), first.reason, first.details.message)};
}

}  // namespace

Conclusion conclude(const Pass& pass, const Nodes& nodes, const Counters& counters, NodeIndex head, Halt halt) {
  const Group& group = nodes.group_of(head);
  const model::NodeRecord& node = *nodes[head].record;
  const Counters::Items& items = counters.items(nodes[head].group);
  const bool all_run_first = pass.spec().failure.action == model::FailureAction::Continue;
  const bool too_many_failed = std::cmp_greater(items.failed, group.step->for_each->max_failures);
  if (too_many_failed && (!all_run_first || items.unfinished == 0 || node.state == NodeState::Failed))
    return {NodeState::Failed};
  if (items.unfinished > 0) return {};

  // Until an item has run, the step starts or is skipped as any other.
  const bool has_started = items.with_run > 0 || node.state == NodeState::Succeeded || node.state == NodeState::Failed;
  const Verdict condition = has_started ? Verdict{Verdict::State::Holds} : counters.condition(pass, head);
  SkipCause cause = has_started ? SkipCause::None : skip_cause(nodes, head, condition, halt);
  if (cause == SkipCause::None) cause = halt_among(items, node.skip_cause);
  if (cause != SkipCause::None)
    return {items.cancelled > 0 ? NodeState::Cancelled : NodeState::Skipped, cause, condition};

  const Verdict of = group.of ? judge_twin(pass, nodes, *nodes.twin(head)) : Verdict{Verdict::State::Holds};
  if (of.never()) return {NodeState::Skipped, of.cause, of};
  const bool is_held = !has_started && (pass.spec().suspend || !missing_approval(pass, nodes, counters, head).empty());
  if (!condition.holds() || !of.holds() || is_held || !group.list.known()) return {};
  return {group.list.items ? NodeState::Succeeded : NodeState::Failed};
}

void record_conclusion(Pass& pass, const Nodes& nodes, NodeIndex head, const Conclusion& conclusion) {
  const model::NodeRecord& node = *nodes[head].record;
  if (conclusion.stopped() && !node.has_run() && conclusion.state == NodeState::Skipped)
    return skip(pass, nodes, head, conclusion.condition, conclusion.cause);

  fan_out(pass, nodes, head);
  model::Note note;
  if (conclusion.state == NodeState::Failed) note = failure_note(nodes, nodes.group_of(head));
  if (conclusion.stopped()) note = why_stopped(pass, conclusion.condition, conclusion.cause);
  // What waits for this step thereby comes after the whole of that one.
  if (const auto of = nodes.twin(head); of && nodes[*of].record->finished())
    pass.record.add_predecessors(node.id, {nodes[*of].record->current_run()});
  pass.record.conclude(node.id, conclusion.state, conclusion.cause, note, pass.in.now);
}

void fan_out(Pass& pass, const Nodes& nodes, NodeIndex head) {
  if (!nodes[head].record->has_run())
    pass.record.fan_out(nodes[head].id, nodes.definition(head), predecessors_now(pass, nodes, head), pass.in.now);
}

}  // namespace jobflow::plan
