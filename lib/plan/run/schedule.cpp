#include "plan/run/schedule.hpp"

#include <algorithm>
#include <utility>

#include "plan/judge/conclusion.hpp"
#include "plan/judge/halt.hpp"
#include "plan/judge/phase.hpp"
#include "plan/run/approval.hpp"
#include "plan/run/next_attempt.hpp"
#include "plan/run/retry.hpp"
#include "plan/run/timeouts.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;
using model::SkipCause;

bool has_begun(const Pass& pass, const model::NodeRecord& node) {
  if (node.state == NodeState::FannedOut) return node.run.was_running;
  const model::Job* job = pass.latest_job(node);
  return (node.has_run() && node.state != NodeState::Live) ||
         (job != nullptr && job->phase == model::JobPhase::Running);
}

// The record keeps it, so that a restart sends no second Event.
void note_approval(Pass& pass, const model::NodeRecord& node, bool awaited) {
  if (awaited && node.reason.empty()) pass.out.stuck.push_back(node.id);
  pass.record.set_stuck(node.id, {awaited ? std::string(model::waiting::for_approval) : ""});
}

// A suspended flow deletes no job to cancel it, so one that ends by itself would hold up its node and the flow's end.
void release_ended_job(Pass& pass, const model::NodeRecord& node) {
  const model::Job* job = node.cancelling && !pass.may_cancel(node) ? pass.latest_job(node) : nullptr;
  if (job == nullptr || !job->ended() || job->presence == model::Presence::Deleting) return;
  pass.record.finish_cancelling(node.id, false);
}

}  // namespace

Schedule::Schedule(const Pass& pass, Lists lists)
    : nodes_(expand(pass.in.flow, pass.record, std::move(lists))),
      counters_(pass, nodes_),
      ready_(nodes_),
      to_visit_(nodes_.size()) {}

bool Schedule::run(Pass& pass, std::span<const model::NodeId> changed) {
  for (const model::NodeId id : changed) take_in(pass, id);
  take_in_timers(pass);
  take_in_approvals(pass);
  take_in_record(pass);
  do {
    settle(pass);
    if (outdated_) return false;
    update_phase(pass, counters_, begun_);
  } while (time_out_flow(pass, counters_.totals()));

  list_probes(pass);
  ready_.select(pass, counters_);
  cleanup_.select(pass);
  if (const auto timer = timers_.first()) pass.is_due(timer->first);
  return true;
}

void Schedule::take_in(Pass& pass, model::NodeId id) {
  timers_.clear(id);
  const model::NodeRecord* node = pass.record.find(id);
  if (node == nullptr) return;
  release_ended_job(pass, *node);
  begun_ = begun_ || has_begun(pass, *node);
  if (const auto index = nodes_.find(id)) {
    recount(pass, *index);
  } else {
    if (node->state == NodeState::Live && pass.may_cancel(*node)) pass.record.reset(id);
    counters_.recount_removed(pass, *node);
    if (const auto head = nodes_.find(node->group)) recount(pass, *head);
  }
  if (const auto time = cleanup_.review(pass, *node)) timers_.set(id, *time);
}

// And queues all to whom that can matter.
void Schedule::recount(Pass& pass, NodeIndex index) {
  const bool visible = counters_.recount(pass, index);
  const Group& group = nodes_.group_of(index);
  to_visit_.insert(index);
  if (visible) {
    for (const GroupIndex twin : group.twins) to_visit_.insert(nodes_.groups()[twin].head + (index - group.head));
  }
  if (nodes_.is_item(index)) return recount(pass, group.head);

  // A probe sees more of its target than the counters do.
  if (visible || group.server) {
    for (const GroupIndex dependent : group.dependents) to_visit_.insert(nodes_.groups()[dependent].head);
  }
  for (const GroupIndex each : group.list_readers) {
    const Group& reader = nodes_.groups()[each];
    outdated_ = outdated_ || reader.has_sources != has_sources(pass.record, *reader.step->for_each);
  }
}

void Schedule::take_in_record(Pass& pass) {
  for (auto changed = pass.record.take_changed(); !changed.empty(); changed = pass.record.take_changed()) {
    for (const model::NodeId id : changed) take_in(pass, id);
  }
}

void Schedule::take_in_timers(Pass& pass) {
  for (auto timer = timers_.first(); timer && timer->first <= pass.in.now; timer = timers_.first())
    take_in(pass, timer->second);
}

// The annotation is no part of the spec, so it changes within a generation. So does a template that a token covers.
void Schedule::take_in_approvals(const Pass& pass) {
  if (std::exchange(approved_, pass.in.flow.meta.approved) == approved_ && !pass.in.templates_changed) return;
  for (const Group& group : nodes_.groups()) {
    if (group.step->needs_approval) to_visit_.insert(group.head);
  }
}

// Skips and cancels until nothing more follows. Skips can meet the successPolicy, which then halts the rest.
void Schedule::settle(Pass& pass) {
  for (take_in_totals(pass); !to_visit_.empty(); take_in_totals(pass)) {
    while (!to_visit_.empty()) {
      if (outdated_) return;
      visit(pass, to_visit_.take_first());
      take_in_record(pass);
    }
  }
}

void Schedule::take_in_totals(Pass& pass) {
  if (const Halt halt = counters_.halt(pass); std::exchange(halt_, halt) != halt) {
    for (const model::NodeRecord& node : pass.record.nodes()) take_in(pass, node.id);
    take_in_record(pass);
  }
  const bool may_start = counters_.totals().finally_may_start();
  if (std::exchange(finally_may_start_, may_start) == may_start) return;
  for (NodeIndex index = nodes_.size(); index > 0 && nodes_.group_of(index - 1).step->finally; --index) {
    to_visit_.insert(index - 1);
    // Its job cannot say what it came after.
    if (may_start) pass.record.raise_start_barrier();
  }
}

void Schedule::visit(Pass& pass, NodeIndex index) {
  const model::NodeRecord& node = *nodes_[index].record;
  ready_.remove(index);
  probing_.erase(index);
  if (halt_.policy == SkipCause::None || node.finished()) pass.record.set_reopened(node.id, false);
  // Its create was on its way when a template made other steps run again.
  if (nodes_.group_of(index).step->finally && node.has_run() && !counters_.totals().only_finally_unfinished()) {
    pass.record.change_flow().recheck = outdated_ = true;
    return;
  }
  if (nodes_.is_fanned_out(index)) return visit_fanned_out(pass, index);
  if (node.finished()) return;
  if (node.state == NodeState::Live) return visit_live(pass, index);

  if (!node.is_item()) note_probing(pass, index);
  if (pass.is_launch(node, Launch::State::Creating)) return;

  const Verdict condition = counters_.condition(pass, index);
  if (const SkipCause cause = skip_cause(nodes_, index, condition, halt_); cause != SkipCause::None) {
    return skip(pass, nodes_, index, condition, cause);
  }
  if (condition.holds() && pass.is_launch(node, Launch::State::Unusable)) return fail_without_job(pass, index);
  queue_or_hold(pass, index, condition.holds());
}

void Schedule::note_probing(const Pass& pass, NodeIndex index) {
  const Group& group = nodes_.group_of(index);
  const auto is_probed = [&](GroupIndex target) { return !wanted_probes(pass, nodes_, index, target).empty(); };
  if (group.step->depends_on.probe && std::ranges::any_of(group.targets, is_probed)) probing_.insert(index);
}

void Schedule::visit_fanned_out(Pass& pass, NodeIndex head) {
  const model::NodeRecord& node = *nodes_[head].record;
  const Counters::Items& items = counters_.items(nodes_[head].group);
  if (!node.finished() || items.unfinished > 0) note_probing(pass, head);
  update_gate(pass, head);
  if (node.has_run() && items.outdated > 0) pass.record.set_outdated(node.id, true, std::nullopt);
  // The job of the run from before it fanned out must not be taken for that of a later one.
  if (node.finished() || pass.occupied(node)) return;

  if (items.with_run > 0) fan_out(pass, nodes_, head);
  if (items.begun > 0 && !node.run.was_running && node.has_run())
    pass.record.set_running_since(node.id, pass.in.now, true);
  const Conclusion conclusion = conclude(pass, nodes_, counters_, head, halt_);
  if (conclusion.ended()) record_conclusion(pass, nodes_, head, conclusion);
  if (conclusion.state == NodeState::Failed) stop_reopened_nodes(pass);
  if (conclusion.ended()) return;

  const bool condition_holds = gates_.at(nodes_[head].group).condition == Verdict::State::Holds;
  note_approval(pass, node, !pass.spec().suspend && awaits_approval(pass, head, condition_holds));
  const std::optional<NodeIndex> blocked =
      condition_holds ? counters_.blocked_item(nodes_.group_of(head)) : std::nullopt;
  pass.record.details(node.id).block = blocked ? nodes_[*blocked].record->details.block : model::Sparse<model::Note>();
}

void Schedule::update_gate(Pass& pass, NodeIndex head) {
  const Group& group = nodes_.group_of(head);
  const Verdict condition = counters_.condition(pass, head);
  Gate gate{condition.state, condition.cause, approval_token(pass, head).empty(), pass.occupied(*nodes_[head].record)};
  if (group.of && !nodes_.groups()[*group.of].fans_out)
    gate.unfanned_twin = standing_of(pass, *nodes_.head_of(*group.of).record);
  if (std::exchange(gates_[nodes_[head].group], gate) == gate) return;
  for (const NodeIndex item : group.items()) to_visit_.insert(item);
}

void Schedule::visit_live(Pass& pass, NodeIndex index) {
  const model::NodeRecord& node = *nodes_[index].record;
  const model::Step& step = *nodes_.group_of(index).step;
  if (const SkipCause cause = cancel_cause(pass, nodes_, index, halt_); cause != SkipCause::None)
    return cancel(pass, node, cause);
  const auto deadline = deadline_of(pass, node, step);
  if (!deadline) return;
  if (*deadline <= pass.in.now) return time_out(pass, node, step);
  timers_.set(node.id, *deadline);
}

void Schedule::fail_without_job(Pass& pass, NodeIndex index) const {
  const model::NodeRecord& node = *nodes_[index].record;
  const model::Note cause = *pass.launch(node)->cause;
  start_without_job(pass, nodes_, index);
  pass.record.fail_attempt(node.id, cause, pass.in.now);
  apply_failure_policy(pass, std::span(&node.id, 1));
  // No job will bring this attempt back after a crash.
  pass.record.raise_start_barrier();
}

void Schedule::queue_or_hold(Pass& pass, NodeIndex index, bool condition_holds) {
  const model::NodeRecord& node = *nodes_[index].record;
  std::optional<Hold> hold = own_hold(pass, index);
  if (!hold && awaits_approval(pass, index, condition_holds)) hold = Hold::Approval;
  if (node.state == NodeState::Waiting && !node.is_item()) note_approval(pass, node, hold == Hold::Approval);
  if (hold == Hold::Backoff) timers_.set(node.id, node.run.retry_at);
  // A block outlasts a wait for a slot, or nodes that take turns at being refused would never be shown as blocked.
  if (node.details.block && (!condition_holds || (hold && hold != Hold::PreviousPods))) {
    pass.record.details(node.id).block = {};
    if (node.is_item()) recount(pass, index);
  }
  if (!condition_holds || hold) return;

  const Launch* launch = node.details.block ? pass.launch(node) : nullptr;
  if (launch == nullptr || launch->retry_at <= pass.in.now) return ready_.add(pass, index);
  if (launch->retry_at != model::Time::max()) timers_.set(node.id, launch->retry_at);
}

void Schedule::list_probes(const Pass& pass) const {
  for (const NodeIndex index : probing_) {
    for (const GroupIndex target : nodes_.group_of(index).targets) {
      std::ranges::copy(wanted_probes(pass, nodes_, index, target), std::back_inserter(pass.out.probes));
    }
  }
}

std::string Schedule::approval_token(const Pass& pass, NodeIndex index) const {
  return missing_approval(pass, nodes_, counters_, index);
}

// A new process has to probe afresh, and a node that has asked for approval goes on asking meanwhile.
bool Schedule::awaits_approval(const Pass& pass, NodeIndex index, bool condition_holds) const {
  const NodeIndex head = nodes_.group_of(index).head;
  const bool has_asked = nodes_[head].record->reason == model::waiting::for_approval;
  if (!condition_holds && !(has_asked && probing_.contains(head))) return false;
  return index == head ? !approval_token(pass, index).empty()
                       : !nodes_[index].record->has_run() && !gates_.at(nodes_[index].group).approved;
}

// What holds a node back whatever its targets do.
std::optional<Hold> Schedule::own_hold(const Pass& pass, NodeIndex index) const {
  const model::NodeRecord& node = *nodes_[index].record;
  if (pass.create_in_flight(node.id) || pass.is_launch(node, Launch::State::LookingUp)) return Hold::Starting;
  if (pass.is_launch(node, Launch::State::AwaitingPods)) return Hold::PreviousPods;
  if (pass.occupied(node) || (node.is_item() && gates_.at(nodes_[index].group).occupied)) return Hold::PreviousJob;
  if (pass.spec().suspend) return Hold::Suspended;
  if (node.state == NodeState::Backoff && node.run.retry_at > pass.in.now) return Hold::Backoff;
  return std::nullopt;
}

std::set<NodeIndex> Schedule::with_slot(const Pass& pass) const {
  list_probes(pass);
  return ready_.with_slot(pass, counters_);
}

Hold Schedule::hold(const Pass& pass, NodeIndex index, const std::set<NodeIndex>& with_slot) const {
  if (pass.create_in_flight(nodes_[index].id)) return Hold::Starting;
  const Group& group = nodes_.group_of(index);
  const bool condition_holds = counters_.condition(pass, index).holds();
  if (awaits_approval(pass, index, condition_holds)) return own_hold(pass, index).value_or(Hold::Approval);
  if (!condition_holds) {
    // A new process has to probe afresh, and the status must not change meanwhile.
    return group.step->depends_on.probe ? own_hold(pass, index).value_or(Hold::Targets) : Hold::Targets;
  }
  if (const auto own = own_hold(pass, index)) return *own;
  if (nodes_.is_fanned_out(index)) return Hold::Targets;
  if (!ready_.contains(index) || with_slot.contains(index)) return Hold::Starting;
  const auto& limit = pass.spec().parallelism;
  const bool by_step = nodes_.is_item(index) && (!limit || counters_.items(nodes_[index].group).occupied >=
                                                               std::int64_t{group.step->for_each->parallelism});
  return by_step ? Hold::ItemParallelism : Hold::Parallelism;
}

}  // namespace jobflow::plan
