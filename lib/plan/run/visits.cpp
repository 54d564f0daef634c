// What the scheduler does with one node: it skips, cancels or concludes it, or lets it queue for a slot.
#include "plan/judge/approval.hpp"
#include "plan/judge/conclusion.hpp"
#include "plan/judge/condition.hpp"
#include "plan/policy/retry.hpp"
#include "plan/policy/timeouts.hpp"
#include "plan/run/child_flows.hpp"
#include "plan/run/next_attempt.hpp"
#include "plan/run/scheduler.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;
using model::SkipCause;

// The record keeps it, so that a restart sends no second Event.
void note_approval(Pass& pass, const model::NodeRecord& node, bool awaited) {
  if (awaited && node.reason.empty()) pass.out.stuck.push_back(node.id);
  if (awaited || !node.reason.empty())
    pass.record.set_stuck(node.id, {awaited ? std::string(model::waiting::for_approval) : ""});
}

void fail_without_job(Pass& pass, const Node& node) {
  const model::Failure failure = *pass.launch(node.record)->failure;
  start_without_job(pass, node);
  pass.record.fail_attempt(node.record.id, failure.note, pass.in.now, failure.pods);
  apply_failure_policy(pass, std::span(&node.record.id, 1));
}

// A step that is skipped after an outdated run may be outdated too, which is for the first phase to say.
void recheck_if_after_outdated(Pass& pass, const Node& node) {
  const auto is_outdated = [](const Group* other) { return other != nullptr && other->record().run.outdated; };
  if (node.is_item() || !node.record.stopped() || node.record.has_run()) return;
  if (std::ranges::any_of(node.group.targets, is_outdated) || std::ranges::any_of(node.group.sources, is_outdated) ||
      is_outdated(node.group.of))
    pass.record.change_flow().recheck = true;
}

}  // namespace

void Scheduler::visit(Pass& pass, const Node& node) {
  const model::NodeRecord& record = node.record;
  ready_.remove(node);
  if (record.weight() == 0) return;
  review_child_flow(pass, node);
  if (!node.is_item()) probing_.erase(node.group.index);
  if (record.reopened && (halts_.policy() == SkipCause::None || record.finished()))
    pass.record.set_reopened(record.id, false);

  const bool may_judge_if = record.state == NodeState::Waiting && !node.step().short_form->requirements.empty();
  if (may_judge_if && pass.has_worked_enough()) {
    postponed_.push_back(&node);
    pass.go_on_later();
  } else if (node.stands_for_items()) {
    visit_head_of_items(pass, node.group);
  } else if (record.state == NodeState::Live) {
    visit_live(pass, node);
  } else if (!record.finished()) {
    visit_waiting(pass, node);
  }
}

void Scheduler::visit_waiting(Pass& pass, const Node& node) {
  if (node.is_item()) {
    update_gate(pass, node.group);
  } else {
    note_probing(pass, node.group);
  }
  if (pass.is_launch(node.record, Launch::State::Creating)) return;

  Verdict verdict = condition(pass, node);
  // An item that is stopped anyway fares as the backlog does, whatever its own `if` says.
  if (node.is_item() && !verdict.unmet.empty() && gates_.at(node.group.index).condition.holds()) {
    const Verdict holds{Verdict::State::Holds};
    if (why_skip(pass, node, holds, halts_, awaits_approval(pass, node, true)) != SkipCause::None) verdict = holds;
  }
  const bool lacks_approval = awaits_approval(pass, node, verdict.holds());
  if (const SkipCause cause = why_skip(pass, node, verdict, halts_, lacks_approval); cause != SkipCause::None) {
    skipper_.skip(pass, node, verdict, cause);
    return recheck_if_after_outdated(pass, node);
  }
  if (verdict.holds() && pass.is_launch(node.record, Launch::State::Unusable)) return fail_without_job(pass, node);
  queue_or_hold(pass, node, verdict.holds(), lacks_approval);
}

void Scheduler::visit_live(Pass& pass, const Node& node) {
  if (const SkipCause cause = halt_that_cancels(pass, node, halts_); cause != SkipCause::None)
    return cancel(pass, node, cause);
  const auto deadline = deadline_of(pass, node.record, node.step());
  if (!deadline) return;
  if (*deadline <= pass.in.now) return time_out(pass, node.record, node.step());
  timers_.set(node.record.id, *deadline);
}

void Scheduler::visit_head_of_items(Pass& pass, const Group& group) {
  const model::NodeRecord& head = group.record();
  const Counters::Items& items = counters_.items(group);
  if (head.has_run() && items.outdated > 0) pass.record.set_outdated(head.id, true, std::nullopt);
  if (head.finished() && items.unfinished == 0) return;
  note_probing(pass, group);
  const Gate& gate = update_gate(pass, group);
  // An item's `if` comes before its approval and its slot, so a step judges it for some items ahead.
  if (has_item_if(*group.step) && items.unstarted <= items_opened_at_once && group.backlog() != nullptr &&
      !group.backlog()->record.finished() && condition(pass, *group.backlog()).holds()) {
    if (!open_backlog(pass, group)) postponed_.push_back(group.head);
    return;
  }
  // The job of the run from before it fanned out must not be taken for that of a later one.
  if (head.finished() || pass.occupied(head)) return;

  if (items.with_run > 0) fan_out(pass, group);
  if (items.begun > 0 && !head.run.was_running && head.has_run())
    pass.record.set_running_since(head.id, pass.in.now, true);
  const bool lacks_approval = awaits_approval(pass, *group.head, gate.condition.holds());
  if (const Conclusion end = conclude(pass, counters_, group, gate.condition, lacks_approval); end.ended()) {
    record_conclusion(pass, skipper_, group, end);
    if (end.state == NodeState::Failed) halt_for_failed_items(pass);
    return recheck_if_after_outdated(pass, *group.head);
  }

  note_approval(pass, head, lacks_approval && !pass.suspended());
  const bool is_blocked = gate.condition.holds() && !items.blocked.empty();
  pass.record.details(head.id).block =
      is_blocked ? group.item_at(*items.blocked.begin()).record.details.block : model::Sparse<model::Note>();
}

// The step's items are visited again if the gate has changed.
const Scheduler::Gate& Scheduler::update_gate(const Pass& pass, const Group& group) {
  Gate& gate = gates_[group.index];
  if (gate.is_current) return gate;
  Gate now{.condition = judge_step(pass, counters_, group),
           .approved = missing_approval(pass, counters_, group).empty(),
           .occupied = pass.occupied(group.record()),
           .is_current = true};
  if (group.of != nullptr && group.of->size() == 0) now.unfanned_twin = standing_of(pass, group.of->record());
  const auto seen_by_items = [](const Gate& each) {
    return std::tuple(each.condition.state, each.condition.cause, each.approved, each.occupied, each.unfanned_twin);
  };
  if (seen_by_items(now) != seen_by_items(gate)) {
    for (const Node& item : group.items()) {
      if (!item.record.finished()) to_visit_.insert(item);
    }
  }
  return gate = std::move(now);
}

void Scheduler::note_probing(const Pass& pass, const Group& group) {
  const auto is_probed = [&](const Group* target) { return !wanted_probes(pass, group, *target).empty(); };
  if (group.step->depends_on.probe && std::ranges::any_of(group.targets, is_probed)) probing_.insert(group.index);
}

void Scheduler::queue_or_hold(Pass& pass, const Node& node, bool condition_holds, bool lacks_approval) {
  const model::NodeRecord& record = node.record;
  std::optional<Hold> hold = own_hold(pass, node);
  if (!hold && lacks_approval) hold = Hold::Approval;
  if (record.state == NodeState::Waiting && !node.is_item()) note_approval(pass, record, hold == Hold::Approval);
  if (hold == Hold::Backoff) timers_.set(record.id, record.run.retry_at);
  // A block outlasts a wait for a slot, or nodes that take turns at being refused would never be shown as blocked.
  // For the same reason it outlasts the steps that lead up to the next try.
  const bool prepares = hold == Hold::PreviousPods || pass.is_launch(record, Launch::State::AskingLock);
  if (record.details.block && (!condition_holds || (hold && !prepares))) {
    pass.record.details(record.id).block = {};
    if (node.is_item()) recount(pass, node);
  }
  if (!condition_holds || hold) return;

  const Launch* launch = record.details.block ? pass.launch(record) : nullptr;
  if (launch == nullptr || launch->retry_at <= pass.in.now) return ready_.add(pass, node);
  if (launch->retry_at != model::Time::max()) timers_.set(record.id, launch->retry_at);
}

}  // namespace jobflow::plan
