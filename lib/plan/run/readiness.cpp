#include "plan/run/readiness.hpp"

#include "plan/edit/runs.hpp"

namespace jobflow::plan {
namespace {

using State = Readiness::State;

bool holds_while_live(const Pass& pass, model::StepIndex step, const model::Job* job) {
  const model::DependsOn& depends_on = pass.spec().steps[step].depends_on;
  if (!overlaps_target(depends_on) || job == nullptr || job->presence == model::Presence::Deleting) return false;
  const bool wants_running = depends_on.when == model::When::Running;
  if (wants_running && job->phase != model::JobPhase::Running) return false;
  if (!depends_on.probe) return true;
  const Probed probed = pass.in.probe ? pass.in.probe(step, *job) : Probed::Failing;
  return probed == Probed::Passing || (probed == Probed::NotApplicable && wants_running);
}

Readiness readiness_of(const Pass& pass, model::StepIndex step, model::When when, model::StepIndex target) {
  const model::StepRecord& entry = pass.record.steps[target];
  const auto unless = [&](bool holds, model::Skip cause) {
    return holds ? Readiness{State::Holds} : Readiness{State::Never, cause, target};
  };
  if (entry.skip != model::Skip::None) {
    if (when == model::When::Finished && pass.occupied(target)) return {};
    return unless(when == model::When::Finished, entry.skip);
  }
  switch (entry.progress) {
    case model::Progress::Succeeded:
      return unless(when != model::When::Failed, model::Skip::Condition);
    case model::Progress::Failed:
      return unless(when == model::When::Failed || when == model::When::Finished, model::Skip::Failure);
    case model::Progress::Live:
      return {holds_while_live(pass, step, pass.jobs[target].latest) ? State::Holds : State::Waits};
    default:
      return {};
  }
}

// A skip keeps the cause that it has, so that an unrelated edit cannot change how the flow ended.
bool outranks(model::Skip cause, model::Skip other, model::Skip recorded) {
  return other == model::Skip::None || cause == recorded || (other != recorded && cause > other);
}

}  // namespace

bool overlaps_target(const model::DependsOn& depends_on) {
  return !depends_on.targets.empty() && (depends_on.when == model::When::Running || depends_on.probe != nullptr);
}

Readiness readiness(const Pass& pass, model::StepIndex step) {
  const std::vector<model::StepIndex>& targets = pass.graph().targets[step];
  const model::DependsOn& depends_on = pass.spec().steps[step].depends_on;
  std::size_t holding = 0;
  std::size_t lost = 0;
  Readiness never;
  for (const model::StepIndex target : targets) {
    const Readiness one = readiness_of(pass, step, depends_on.when, target);
    if (one.state == State::Holds) ++holding;
    if (one.state != State::Never) continue;
    ++lost;
    if (one.cause != never.cause && outranks(one.cause, never.cause, pass.record.steps[step].skip)) never = one;
  }
  const bool any = depends_on.strategy == model::Quantifier::Any;
  if (holding == targets.size() || (any && holding > 0)) return {State::Holds};
  return lost == targets.size() || (!any && lost > 0) ? never : Readiness{};
}

std::vector<model::RunRef> satisfying_runs(const Pass& pass, model::StepIndex step) {
  const model::When when = pass.spec().steps[step].depends_on.when;
  std::vector<model::RunRef> runs;
  for (const model::StepIndex target : pass.graph().targets[step]) {
    if (readiness_of(pass, step, when, target).state == State::Holds) runs.push_back(present_run(pass.record, target));
  }
  return runs;
}

}  // namespace jobflow::plan
