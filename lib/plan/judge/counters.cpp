#include "plan/judge/counters.hpp"

#include "plan/judge/halt.hpp"

namespace jobflow::plan {

Counters::Counters(const Pass& pass, const Nodes& nodes)
    : nodes_(nodes), shares_(nodes.size()), targets_(nodes.groups().size()) {
  for (NodeIndex index = nodes.size(); index-- > 0;) {
    count_in_totals(index, +1);
    recount(pass, index);
  }
}

Counters::Share Counters::share_of(const Pass& pass, NodeIndex index) const {
  const model::NodeRecord& node = *nodes_[index].record;
  Share share{.standing = standing_of(pass, node),
              .occupied = pass.occupied(node),
              .spared = is_spared_by_halt(nodes_, index),
              .blocked = node.details.block.has_value(),
              .cancelled = node.state == model::NodeState::Cancelled,
              .outdated = node.run.outdated,
              .has_run = node.has_run(),
              .run = node.current_run().run};
  if (nodes_.is_fanned_out(index) && node.finished()) {
    const Items& its = items(nodes_[index].group);
    share.standing.stopping = share.standing.stopping || its.occupied > 0 || its.unfinished > 0;
  }
  return share;
}

bool Counters::recount(const Pass& pass, NodeIndex index) {
  const Share share = share_of(pass, index);
  const bool visible = share.standing != shares_[index].standing;
  const bool has_dependents = visible && !nodes_.is_item(index);
  count_in_totals(index, -1);
  if (has_dependents) count_for_dependents(index, -1);
  shares_[index] = share;
  count_in_totals(index, +1);
  if (has_dependents) count_for_dependents(index, +1);
  return visible;
}

void Counters::recount_removed(const Pass& pass, const model::NodeRecord& node) {
  const bool occupied = pass.occupied(node);
  if (occupied ? !removed_but_occupied_.insert(node.id).second : removed_but_occupied_.erase(node.id) == 0) return;
  const int sign = occupied ? +1 : -1;
  totals_.occupied += sign;
  if (const auto step = pass.record.step_of(node.group)) items_[*step].occupied += sign;
}

const Counters::Items& Counters::items(GroupIndex group) const {
  static const Items none;
  const auto found = items_.find(group);
  return found == items_.end() ? none : found->second;
}

std::optional<NodeIndex> Counters::blocked_item(const Group& group) const {
  const auto first = blocked_items_.lower_bound(group.head);
  return first != blocked_items_.end() && *first <= group.head + group.size() ? std::optional(*first) : std::nullopt;
}

void Counters::count_in_totals(NodeIndex index, int sign) {
  using enum Standing::State;
  const Share& share = shares_[index];
  const Standing standing = share.standing;
  const Group& group = nodes_.group_of(index);
  const auto count = [sign](std::ptrdiff_t& total, bool counts) { total += counts ? sign : 0; };
  const bool finally = group.step->finally;
  count(totals_.unfinished, standing.unfinished());
  count(totals_.unfinished_spared, standing.unfinished() && share.spared);
  count(totals_.unfinished_handlers, standing.unfinished() && group.handler);
  count(totals_.unfinished_finally, standing.unfinished() && finally);
  count(totals_.occupied, share.occupied);
  count(totals_.occupied_finally, share.occupied && finally);
  count(totals_.running_servers, group.server && standing.state == Runs && !nodes_.is_fanned_out(index));
  if (nodes_.is_item(index)) return count_item(index, sign);

  count(finally ? totals_.failed_finally : totals_.failed, standing.state == Failed);
  count(totals_.interrupted, standing.cause == model::SkipCause::Interruption);
  count(totals_.succeeded_targets, group.success_target && standing.state == Succeeded);
  count(totals_.unneeded_targets, group.success_target && standing.cause == model::SkipCause::Condition);
  if (!finally) digest_of_runs_ += sign * ((nodes_[index].id | 1U) * share.run);
}

void Counters::count_item(NodeIndex index, int sign) {
  using enum Standing::State;
  const Share& share = shares_[index];
  const Standing standing = share.standing;
  Items& items = items_[nodes_[index].group];
  const auto count = [sign](std::int32_t& total, bool counts) { total += counts ? sign : 0; };
  count(items.unfinished, standing.unfinished());
  count(items.unstarted, standing.unfinished() && !share.has_run);
  count(items.with_run, share.has_run);
  count(items.begun, standing.state != Waits && standing.state != Stopped);
  count(items.failed, standing.state == Failed);
  count(items.cancelled, share.cancelled);
  count(items.outdated, share.outdated);
  count(items.occupied, share.occupied);
  count(items.blocked, share.blocked);
  count(items.stopped.at(static_cast<std::size_t>(standing.cause)), standing.state == Stopped);
  if (share.blocked && sign > 0) blocked_items_.insert(index);
  if (share.blocked && sign < 0) blocked_items_.erase(index);
}

void Counters::count_for_dependents(NodeIndex index, int sign) {
  for (const GroupIndex dependent : nodes_.group_of(index).dependents) {
    const Verdict verdict = judge_standing(nodes_.groups()[dependent].step->depends_on, shares_[index].standing);
    targets_[dependent].holding += verdict.holds() ? sign : 0;
    targets_[dependent].lost += verdict.never() ? sign : 0;
  }
}

Verdict Counters::condition(const Pass& pass, NodeIndex index) const {
  const Group& group = nodes_.group_of(index);
  if (group.step->finally && !totals_.finally_may_start()) return {};
  const auto [holding, lost] = targets_[nodes_[index].group];
  const Verdict::State state = judge_counts(group, holding, lost);
  // The counts know nothing of probes, or of which target is to blame.
  const bool needs_look = group.step->depends_on.probe || state == Verdict::State::Never;
  Verdict verdict = needs_look ? judge_targets(pass, nodes_, index) : Verdict{state};
  if (nodes_.is_item(index) && group.of && !verdict.never()) {
    Verdict of_twin = judge_twin(pass, nodes_, *nodes_.twin(index));
    if (!of_twin.holds()) verdict = std::move(of_twin);
  }
  if (verdict.holds()) return judge_requirements(pass, nodes_, index, outcome(pass));
  if (verdict.cause == model::SkipCause::Condition || !was_skipped_beside_targets(nodes_, index)) return verdict;
  Verdict own = judge_requirements(pass, nodes_, index, outcome(pass));
  return own.never() ? own : verdict;
}

Halt Counters::halt(const Pass& pass) const {
  const model::FlowSpec& spec = pass.spec();
  if (totals_.failed > 0 && spec.failure.action != model::FailureAction::Continue)
    return {model::SkipCause::Failure, pass.interrupted()};
  const auto targets = std::ssize(pass.in.flow.graph.success_targets);
  // A skip that success caused is no ground for success, or no edit of the policy could lift it.
  const bool met = spec.success.quantifier == model::Quantifier::Any
                       ? targets == 0 || totals_.succeeded_targets > 0
                       : totals_.succeeded_targets + totals_.unneeded_targets == targets;
  return {met ? model::SkipCause::Success : model::SkipCause::None, pass.interrupted()};
}

std::optional<model::Outcome> Counters::interruption(const Pass& pass) const {
  const model::FlowRecord& flow = pass.record.flow();
  const bool had_failed = !flow.interruption && flow.phase == model::Phase::Failed && totals_.failed > 0;
  if (!pass.interrupted() || totals_.interrupted == 0 || had_failed) return std::nullopt;
  return flow.timed_out() ? model::Outcome::TimedOut : model::Outcome::Stopped;
}

model::Outcome Counters::outcome(const Pass& pass) const {
  const bool succeeded = halt(pass).policy == model::SkipCause::Success;
  return interruption(pass).value_or(succeeded ? model::Outcome::Succeeded : model::Outcome::Failed);
}

}  // namespace jobflow::plan
