#include "plan/run/counters.hpp"

#include "plan/run/halt.hpp"

namespace jobflow::plan {

Counters::Counters(const Pass& pass, const Nodes& nodes)
    : nodes_(nodes), shares_(nodes.size()), targets_(nodes.groups().size()) {
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    count_in_totals(index, +1);
    recount(pass, index);
  }
}

bool Counters::recount(const Pass& pass, NodeIndex index) {
  const model::NodeRecord& node = *nodes_[index].record;
  const Share share{standing_of(pass, node), pass.occupied(node), is_spared_by_halt(nodes_, index),
                    node.current_run().run};
  const bool visible = share.standing != shares_[index].standing;
  count_in_totals(index, -1);
  if (visible) count_for_dependents(index, -1);
  shares_[index] = share;
  count_in_totals(index, +1);
  if (visible) count_for_dependents(index, +1);
  return visible;
}

void Counters::recount_removed(const Pass& pass, const model::NodeRecord& node) {
  totals_.occupied -= static_cast<std::ptrdiff_t>(removed_but_occupied_.erase(node.id));
  if (!pass.occupied(node)) return;
  removed_but_occupied_.insert(node.id);
  ++totals_.occupied;
}

void Counters::count_in_totals(NodeIndex index, int sign) {
  using enum Standing::State;
  const auto& [standing, occupied, spared, run] = shares_[index];
  const Group& group = nodes_.group_of(index);
  const bool unfinished = standing.state == Waits || standing.state == Runs;
  const auto count = [sign](std::ptrdiff_t& total, bool counts) { total += counts ? sign : 0; };
  const bool finally = group.step->finally;
  count(finally ? totals_.failed_finally : totals_.failed, standing.state == Failed);
  count(totals_.interrupted, standing.cause == model::SkipCause::Interruption);
  count(totals_.succeeded_targets, group.success_target && standing.state == Succeeded);
  count(totals_.unneeded_targets, group.success_target && standing.cause == model::SkipCause::Condition);
  count(totals_.unfinished, unfinished);
  count(totals_.unfinished_spared, unfinished && spared);
  count(totals_.unfinished_handlers, unfinished && group.handler);
  count(totals_.unfinished_finally, unfinished && finally);
  count(totals_.occupied, occupied);
  count(totals_.occupied_finally, occupied && finally);
  count(totals_.running_servers, group.server && standing.state == Runs);
  if (!finally) digest_of_runs_ += sign * ((nodes_[index].id | 1U) * run);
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
  const Verdict verdict = needs_look ? judge_targets(pass, nodes_, index) : Verdict{state};
  return verdict.holds() ? judge_requirements(pass, nodes_, index, outcome(pass)) : verdict;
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
