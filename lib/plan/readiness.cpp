#include "plan/readiness.hpp"

#include "plan/runs.hpp"

namespace jobflow::plan {
namespace {

using State = Readiness::State;

bool holds_while_live(const Pass& pass, api::StepIndex step, const api::Job* job) {
  const api::DependsOn& depends_on = pass.spec().steps[step].depends_on;
  if (!overlaps_target(depends_on) || job == nullptr || job->presence == api::Presence::Deleting) return false;
  const bool wants_running = depends_on.when == api::When::Running;
  if (wants_running && job->phase != api::JobPhase::Running) return false;
  if (!depends_on.probe) return true;
  const Probed probed = pass.in.probe ? pass.in.probe(step, *job) : Probed::Failing;
  return probed == Probed::Passing || (probed == Probed::NotApplicable && wants_running);
}

Readiness readiness_of(const Pass& pass, api::StepIndex step, api::When when, api::StepIndex target) {
  const api::StepRecord& entry = pass.record.steps[target];
  const auto unless = [&](bool holds, api::Skip cause) {
    return holds ? Readiness{State::Holds} : Readiness{State::Never, cause, target};
  };
  if (entry.skip != api::Skip::None) {
    if (when == api::When::Finished && pass.occupied(target)) return {};
    return unless(when == api::When::Finished, entry.skip);
  }
  switch (entry.progress) {
    case api::Progress::Succeeded:
      return unless(when != api::When::Failed, api::Skip::Condition);
    case api::Progress::Failed:
      return unless(when == api::When::Failed || when == api::When::Finished, api::Skip::Failure);
    case api::Progress::Live:
      return {holds_while_live(pass, step, pass.jobs[target].latest) ? State::Holds : State::Waits};
    default:
      return {};
  }
}

// A skip keeps the cause that it has, so that an unrelated edit cannot change how the flow ended.
bool outranks(api::Skip cause, api::Skip other, api::Skip recorded) {
  return other == api::Skip::None || cause == recorded || (other != recorded && cause > other);
}

}  // namespace

bool overlaps_target(const api::DependsOn& depends_on) {
  return !depends_on.targets.empty() && (depends_on.when == api::When::Running || depends_on.probe != nullptr);
}

Readiness readiness(const Pass& pass, api::StepIndex step) {
  const std::vector<api::StepIndex>& targets = pass.graph().targets[step];
  const api::DependsOn& depends_on = pass.spec().steps[step].depends_on;
  std::size_t holding = 0;
  std::size_t lost = 0;
  Readiness never;
  for (const api::StepIndex target : targets) {
    const Readiness one = readiness_of(pass, step, depends_on.when, target);
    if (one.state == State::Holds) ++holding;
    if (one.state != State::Never) continue;
    ++lost;
    if (one.cause != never.cause && outranks(one.cause, never.cause, pass.record.steps[step].skip)) never = one;
  }
  const bool any = depends_on.strategy == api::Quantifier::Any;
  if (holding == targets.size() || (any && holding > 0)) return {State::Holds};
  return lost == targets.size() || (!any && lost > 0) ? never : Readiness{};
}

std::vector<api::RunRef> satisfying_runs(const Pass& pass, api::StepIndex step) {
  const api::When when = pass.spec().steps[step].depends_on.when;
  std::vector<api::RunRef> runs;
  for (const api::StepIndex target : pass.graph().targets[step]) {
    if (readiness_of(pass, step, when, target).state == State::Holds) runs.push_back(present_run(pass.record, target));
  }
  return runs;
}

}  // namespace jobflow::plan
