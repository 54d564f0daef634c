#include "plan/run/schedule.hpp"

#include <algorithm>
#include <utility>

#include "plan/run/approval.hpp"
#include "plan/run/halt.hpp"
#include "plan/run/next_attempt.hpp"
#include "plan/run/phase.hpp"
#include "plan/run/retry.hpp"
#include "plan/run/timeouts.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;
using model::SkipCause;

// What holds a node back whatever its targets do.
std::optional<Hold> own_hold(const Pass& pass, const model::NodeRecord& node) {
  if (pass.create_in_flight(node.id)) return Hold::Starting;
  if (pass.is_launch(node, Launch::State::AwaitingPods)) return Hold::PreviousPods;
  if (pass.occupied(node)) return Hold::PreviousJob;
  if (pass.spec().suspend) return Hold::Suspended;
  if (node.state == NodeState::Backoff && node.run.retry_at > pass.in.now) return Hold::Backoff;
  return std::nullopt;
}

bool has_begun(const Pass& pass, const model::NodeRecord& node) {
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

Schedule::Schedule(const Pass& pass)
    : nodes_(expand(pass.in.flow, pass.record)), counters_(pass, nodes_), ready_(nodes_) {}

void Schedule::run(Pass& pass, std::span<const model::NodeId> changed) {
  for (const model::NodeId id : changed) take_in(pass, id);
  take_in_timers(pass);
  take_in_approvals(pass);
  take_in_record(pass);
  do {
    settle(pass);
    update_phase(pass, counters_, begun_);
  } while (time_out_flow(pass, counters_.totals()));

  list_probes(pass);
  ready_.select(pass, counters_.totals());
  pass.out.outcome = counters_.outcome(pass);
  cleanup_.select(pass);
  if (const auto timer = timers_.first()) pass.is_due(timer->first);
}

void Schedule::take_in(Pass& pass, model::NodeId id) {
  timers_.clear(id);
  const model::NodeRecord* node = pass.record.find(id);
  if (node == nullptr) return;
  release_ended_job(pass, *node);
  begun_ = begun_ || has_begun(pass, *node);
  if (const auto index = nodes_.find(id)) {
    const bool visible = counters_.recount(pass, *index);
    const Group& group = nodes_.group_of(*index);
    to_visit_.insert(*index);
    // A probe sees more of its target than the counters do.
    if (visible || group.server) {
      for (const GroupIndex dependent : group.dependents) to_visit_.insert(nodes_.groups()[dependent].head);
    }
  } else {
    if (node->state == NodeState::Live && pass.may_cancel(*node)) pass.record.reset(id);
    counters_.recount_removed(pass, *node);
  }
  if (const auto time = cleanup_.review(pass, *node)) timers_.set(id, *time);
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
      visit(pass, to_visit_.extract(to_visit_.begin()).value());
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
  if (node.finished()) return;
  if (node.state == NodeState::Live) return visit_live(pass, index);

  const Group& group = nodes_.group_of(index);
  const auto is_probed = [&](GroupIndex target) { return wanted_probe(pass, nodes_, index, target).has_value(); };
  if (group.step->depends_on.probe && std::ranges::any_of(group.targets, is_probed)) probing_.insert(index);
  if (pass.is_launch(node, Launch::State::Creating)) return;

  const Verdict condition = counters_.condition(pass, index);
  if (const SkipCause cause = skip_cause(nodes_, index, condition, halt_); cause != SkipCause::None) {
    return skip(pass, nodes_, index, condition, cause);
  }
  if (condition.holds() && pass.is_launch(node, Launch::State::Unusable)) return fail_without_job(pass, index);
  queue_or_hold(pass, index, condition.holds());
}

void Schedule::visit_live(Pass& pass, NodeIndex index) {
  const model::NodeRecord& node = *nodes_[index].record;
  const model::Step& step = *nodes_.group_of(index).step;
  if (const SkipCause cause = cancel_cause(pass, nodes_, index, halt_); cause != SkipCause::None)
    return cancel(pass, node.id, cause);
  if (const auto deadline = deadline_of(pass, node, step))
    *deadline <= pass.in.now ? time_out(pass, node, step) : timers_.set(node.id, *deadline);
}

void Schedule::fail_without_job(Pass& pass, NodeIndex index) const {
  const model::NodeRecord& node = *nodes_[index].record;
  const model::Note cause = *pass.launch(node)->cause;
  const model::AttemptRecord attempt = next_attempt(pass, nodes_, index);
  pass.record.start_attempt(
      node.id, attempt, attempt.after_steps.empty() ? attempt.after : runs_at_positions(attempt, pass.record.steps()),
      "");
  pass.record.fail_attempt(node.id, cause, pass.in.now);
  apply_failure_policy(pass, std::span(&node.id, 1));
  // No job will bring this attempt back after a crash.
  pass.record.raise_start_barrier();
}

void Schedule::queue_or_hold(Pass& pass, NodeIndex index, bool condition_holds) {
  const model::NodeRecord& node = *nodes_[index].record;
  std::optional<Hold> hold = own_hold(pass, node);
  if (!hold && awaits_approval(pass, index, condition_holds)) hold = Hold::Approval;
  if (node.state == NodeState::Waiting) note_approval(pass, node, hold == Hold::Approval);
  if (hold == Hold::Backoff) timers_.set(node.id, node.run.retry_at);
  // A block outlasts a wait for a slot, or nodes that take turns at being refused would never be shown as blocked.
  if (!condition_holds || (hold && hold != Hold::PreviousPods)) pass.record.details(node.id).block.reset();
  if (!condition_holds || hold) return;

  const Launch* launch = node.details.block ? pass.launch(node) : nullptr;
  if (launch == nullptr || launch->retry_at <= pass.in.now) return ready_.add(pass, index);
  if (launch->retry_at != model::Time::max()) timers_.set(node.id, launch->retry_at);
}

void Schedule::list_probes(const Pass& pass) const {
  for (const NodeIndex index : probing_) {
    for (const GroupIndex target : nodes_.group_of(index).targets) {
      if (const auto probe = wanted_probe(pass, nodes_, index, target)) pass.out.probes.push_back(*probe);
    }
  }
}

std::string Schedule::approval_token(const Pass& pass, NodeIndex index) const {
  return missing_approval(pass, nodes_, counters_, index);
}

// A new process has to probe afresh, and a node that has asked for approval goes on asking meanwhile.
bool Schedule::awaits_approval(const Pass& pass, NodeIndex index, bool condition_holds) const {
  const bool has_asked = nodes_[index].record->reason == model::waiting::for_approval;
  return (condition_holds || (has_asked && probing_.contains(index))) && !approval_token(pass, index).empty();
}

std::vector<Hold> Schedule::holds(const Pass& pass) const {
  list_probes(pass);
  const std::set<NodeIndex> with_slot = ready_.with_slot(pass, counters_.totals());
  std::vector<Hold> holds(nodes_.size(), Hold::Starting);
  for (NodeIndex index = 0; index < nodes_.size(); ++index) {
    const model::NodeRecord& node = *nodes_[index].record;
    if (node.finished() || node.state == NodeState::Live || pass.create_in_flight(node.id)) continue;
    const bool condition_holds = counters_.condition(pass, index).holds();
    if (awaits_approval(pass, index, condition_holds)) {
      holds[index] = own_hold(pass, node).value_or(Hold::Approval);
    } else if (condition_holds) {
      const bool lacks_slot = ready_.contains(index) && !with_slot.contains(index);
      holds[index] = own_hold(pass, node).value_or(lacks_slot ? Hold::Parallelism : Hold::Starting);
    } else {
      // A new process has to probe afresh, and the status must not change meanwhile.
      const bool probes = nodes_.group_of(index).step->depends_on.probe != nullptr;
      holds[index] = probes ? own_hold(pass, node).value_or(Hold::Targets) : Hold::Targets;
    }
  }
  return holds;
}

}  // namespace jobflow::plan
