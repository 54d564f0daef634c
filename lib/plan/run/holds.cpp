// Why a node that could still run has no job. The scheduler acts on these answers, and the status shows them.
#include "plan/judge/approval.hpp"
#include "plan/judge/condition.hpp"
#include "plan/run/scheduler.hpp"

namespace jobflow::plan {

Verdict Scheduler::condition(const Pass& pass, const Node& node) const {
  const auto gate = gates_.find(node.group.index);
  const bool has_gate = gate != gates_.end() && gate->second.is_current;
  const Verdict of_step = has_gate ? gate->second.condition : judge_step(pass, counters_, node.group);
  return node.is_item() ? judge_item(pass, counters_, node, of_step) : of_step;
}

// A new process has to probe afresh, and a step that has asked for approval goes on asking meanwhile.
bool Scheduler::awaits_approval(const Pass& pass, const Node& node, bool condition_holds) const {
  const Group& group = node.group;
  if (!group.step->needs_approval) return false;
  const bool has_asked = group.record().reason == model::waiting::for_approval;
  if (!condition_holds && !(has_asked && probing_.contains(group.index))) return false;
  return node.is_item() ? !node.record.has_run() && !gates_.at(group.index).approved
                        : !missing_approval(pass, counters_, group).empty();
}

// What holds a node back whatever its targets do.
std::optional<Hold> Scheduler::own_hold(const Pass& pass, const Node& node) const {
  const model::NodeRecord& record = node.record;
  if (pass.create_in_flight(record.id) || pass.is_launch(record, Launch::State::LookingUp)) return Hold::Starting;
  if (pass.is_launch(record, Launch::State::AwaitingPods)) return Hold::PreviousPods;
  if (pass.is_launch(record, Launch::State::AskingLock)) return Hold::Lock;
  if (pass.occupied(record) || (node.is_item() && gates_.at(node.group.index).occupied)) return Hold::PreviousJob;
  if (pass.suspended()) return Hold::Suspended;
  if (record.state == model::NodeState::Backoff && record.run.retry_at > pass.in.now) return Hold::Backoff;
  if (pass.is_launch(record, Launch::State::AwaitingLock)) return Hold::Lock;
  return std::nullopt;
}

std::set<const Node*> Scheduler::with_slot(const Pass& pass) const {
  list_probes(pass);
  return ready_.with_slot(pass);
}

Hold Scheduler::hold(const Pass& pass, const Node& node, const std::set<const Node*>& with_slot) const {
  if (pass.create_in_flight(node.record.id)) return Hold::Starting;
  // The queue has only nodes whose conditions hold, which spares judging thousands of `if`s again.
  const bool condition_holds = ready_.contains(node) || condition(pass, node).holds();
  if (awaits_approval(pass, node, condition_holds)) return own_hold(pass, node).value_or(Hold::Approval);
  if (!condition_holds) {
    // A new process has to probe afresh, and the status must not change meanwhile.
    return node.step().depends_on.probe ? own_hold(pass, node).value_or(Hold::Targets) : Hold::Targets;
  }
  if (const auto own = own_hold(pass, node)) return *own;
  if (node.stands_for_items()) return Hold::Targets;
  if (!ready_.contains(node) || with_slot.contains(&node)) return Hold::Starting;
  const bool is_step_full =
      node.is_item() && std::cmp_greater_equal(counters_.items(node.group).occupied, node.step().for_each->parallelism);
  return is_step_full || (node.is_item() && !pass.spec().parallelism) ? Hold::ItemParallelism : Hold::Parallelism;
}

}  // namespace jobflow::plan
