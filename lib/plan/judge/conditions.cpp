#include "plan/judge/conditions.hpp"

#include <algorithm>

#include "model/values/requirements.hpp"
#include "plan/run/start_values.hpp"

namespace jobflow::plan {
namespace {

using model::SkipCause;
using model::When;
using State = Verdict::State;

Verdict judge_end(bool as_awaited, Standing target, SkipCause cause) {
  if (!as_awaited) return {State::Never, cause};
  return {target.stopping ? State::Waits : State::Holds};
}

// A job that has none of the named tasks is waited for as if there were no probe.
bool applies_to(const model::Probe& probe, const model::Job& job) {
  const auto has_pods_to_check = [&](const auto& check) {
    return std::ranges::any_of(job.tasks, [&](const model::Task& task) { return task.answers_to(check.task); });
  };
  return std::ranges::any_of(probe.statuses, has_pods_to_check) || std::ranges::any_of(probe.ports, has_pods_to_check);
}

const model::Job* job_to_probe(const Pass& pass, const model::DependsOn& depends_on, const model::NodeRecord& target) {
  const model::Job* job = target.state == model::NodeState::Live ? pass.latest_job(target) : nullptr;
  if (job == nullptr || job->presence == model::Presence::Deleting || !applies_to(*depends_on.probe, *job))
    return nullptr;
  return depends_on.when != When::Running || job->phase == model::JobPhase::Running ? job : nullptr;
}

// A skip keeps the cause that it has, so that an unrelated edit cannot change how the flow ended.
bool outranks(SkipCause cause, SkipCause other, SkipCause recorded) {
  return cause != other && (other == SkipCause::None || cause == recorded || (other != recorded && cause > other));
}

}  // namespace

Standing standing_of(const Pass& pass, const model::NodeRecord& node) {
  if (node.stopped()) return {Standing::State::Stopped, node.skip_cause, pass.occupied(node)};
  if (node.state == model::NodeState::Succeeded) return {.state = Standing::State::Succeeded, .stopping = node.aborted};
  if (node.state == model::NodeState::Failed) return {.state = Standing::State::Failed, .stopping = node.aborted};
  if (node.state == model::NodeState::FannedOut && node.run.was_running) return {Standing::State::Runs};
  const model::Job* job = node.state == model::NodeState::Live ? pass.latest_job(node) : nullptr;
  const bool runs = job != nullptr && job->phase == model::JobPhase::Running;
  return {runs && job->presence != model::Presence::Deleting ? Standing::State::Runs : Standing::State::Waits};
}

Verdict judge_standing(const model::DependsOn& depends_on, Standing target) {
  const When when = depends_on.when;
  switch (target.state) {
    case Standing::State::Stopped:
      return judge_end(when == When::Finished, target, target.cause);
    case Standing::State::Succeeded:
      return judge_end(when != When::Failed, target, SkipCause::Condition);
    case Standing::State::Failed:
      return judge_end(when == When::Failed || when == When::Finished, target, SkipCause::Failure);
    case Standing::State::Runs:
      return {when == When::Running ? State::Holds : State::Waits};
    case Standing::State::Waits:
      break;
  }
  return {};
}

std::vector<WantedProbe> wanted_probes(const Pass& pass, const Nodes& nodes, NodeIndex node, GroupIndex target) {
  const Group& group = nodes.group_of(node);
  const Group& probed = nodes.groups()[target];
  std::vector<WantedProbe> probes;
  if (!group.step->depends_on.probe || nodes[probed.head].record->finished()) return probes;
  // The last item starts last, so this mostly ends at once.
  for (NodeIndex index = probed.head + probed.size() + 1; index-- > probed.head + (probed.fans_out ? 1 : 0);) {
    const model::NodeRecord& each = *nodes[index].record;
    if (each.finished()) continue;
    const model::Job* job = job_to_probe(pass, group.step->depends_on, each);
    if (job == nullptr) return {};
    probes.push_back({{nodes[group.head].id, each.id, each.attempt}, group.step->depends_on.probe.get(), job});
  }
  return probes;
}

Verdict judge_twin(const Pass& pass, const Nodes& nodes, NodeIndex twin) {
  const model::NodeRecord& record = *nodes[twin].record;
  Verdict verdict = judge_standing({}, standing_of(pass, record));
  // The failure of an item is for its own step to weigh.
  if (record.is_item() && record.state == model::NodeState::Failed) verdict.cause = SkipCause::Condition;
  verdict.target = &record;
  return verdict;
}

Verdict judge_target(const Pass& pass, const Nodes& nodes, NodeIndex node, GroupIndex target) {
  if (const auto probes = wanted_probes(pass, nodes, node, target); !probes.empty()) {
    const auto passes = [&](const WantedProbe& probe) { return pass.in.passing_probes.contains(probe.key); };
    return {std::ranges::all_of(probes, passes) ? State::Holds : State::Waits};
  }
  const model::NodeRecord& record = *nodes.head_of(target).record;
  Verdict verdict = judge_standing(nodes.group_of(node).step->depends_on, standing_of(pass, record));
  verdict.target = &record;
  return verdict;
}

State judge_counts(const Group& group, std::size_t holding, std::size_t lost) {
  const bool any = group.step->depends_on.strategy == model::Quantifier::Any;
  if (holding == group.targets.size() || (any && holding > 0)) return State::Holds;
  return lost == group.targets.size() || (!any && lost > 0) ? State::Never : State::Waits;
}

Verdict judge_targets(const Pass& pass, const Nodes& nodes, NodeIndex node) {
  std::size_t holding = 0;
  std::size_t lost = 0;
  Verdict never;
  SkipCause recorded = nodes[node].record->skip_cause;
  // Under Any each target is to blame. If success stopped one, this skip must not stay a ground for that success.
  if (recorded == SkipCause::Condition && nodes.group_of(node).step->depends_on.strategy == model::Quantifier::Any)
    recorded = SkipCause::None;
  for (const GroupIndex target : nodes.group_of(node).targets) {
    const Verdict one = judge_target(pass, nodes, node, target);
    holding += one.holds() ? 1 : 0;
    lost += one.never() ? 1 : 0;
    if (one.never() && outranks(one.cause, never.cause, recorded)) never = one;
  }
  const State state = judge_counts(nodes.group_of(node), holding, lost);
  return state == State::Never ? never : Verdict{state};
}

bool was_skipped_beside_targets(const Nodes& nodes, NodeIndex node) {
  const Group& group = nodes.group_of(node);
  if (nodes[node].record->skip_cause != SkipCause::Condition || !group.step->overlaps_targets()) return false;
  const auto has_run = [&](GroupIndex target) { return nodes.head_of(target).record->has_run(); };
  return judge_counts(group, std::ranges::count_if(group.targets, has_run), 0) == State::Holds;
}

Verdict judge_requirements(const Pass& pass, const Nodes& nodes, NodeIndex node, model::Outcome outcome) try {
  const model::Step& step = *nodes.group_of(node).step;
  std::span<const model::Requirement> requirements = step.short_form->requirements;
  if (nodes.is_fanned_out(node)) requirements = requirements.first(step.for_each->step_requirements);
  if (requirements.empty() || nodes[node].record->has_run()) return {State::Holds};
  auto unmet = model::first_unmet(requirements, start_values(pass, nodes, node, outcome));
  return unmet ? Verdict{.state = State::Never, .cause = SkipCause::Condition, .unmet = std::move(unmet)}
               : Verdict{State::Holds};
} catch (const model::InvalidValue&) {
  return {State::Holds};
}

}  // namespace jobflow::plan
