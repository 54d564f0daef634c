#include "plan/halt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/runs.hpp"

namespace jobflow::plan {
namespace {

bool has_failure(const api::Record& record) {
  return std::ranges::any_of(std::span(record.steps).first(record.present),
                             [](const api::StepRecord& step) { return step.progress == api::Progress::Failed; });
}

bool success_is_met(const Pass& pass) {
  const std::vector<api::StepIndex>& targets = pass.graph().success_targets;
  const auto succeeded = [&](api::StepIndex step) {
    return pass.record.steps[step].progress == api::Progress::Succeeded;
  };
  if (pass.spec().success.quantifier == api::Quantifier::Any) {
    return targets.empty() || std::ranges::any_of(targets, succeeded);
  }
  // A skip that success caused is no ground for success, or no edit of the policy could lift it.
  return std::ranges::all_of(targets, [&](api::StepIndex step) {
    return succeeded(step) || pass.record.steps[step].skip == api::Skip::Condition;
  });
}

api::Note halt_note(api::Skip halt) {
  if (halt == api::Skip::Success) return {"SuccessPolicyMet", "The flow's successPolicy was met without it"};
  return {"FlowFailed", "Another step failed, and the failurePolicy stops the flow"};
}

api::Note condition_note(const api::StepRecord& target) {
  std::string_view outcome = "was skipped";
  if (target.progress == api::Progress::Succeeded) outcome = "succeeded";
  if (target.progress == api::Progress::Failed) outcome = "failed";
  if (target.progress == api::Progress::Cancelled) outcome = "was cancelled";
  return {"ConditionNotMet", fmt::format("Its condition can no longer hold: {} {}", target.name, outcome)};
}

}  // namespace

api::Skip find_halt(const Pass& pass) {
  if (pass.spec().failure.action != api::FailureAction::Continue && has_failure(pass.record)) return api::Skip::Failure;
  return success_is_met(pass) ? api::Skip::Success : api::Skip::None;
}

bool outlasts_halt(const Pass& pass, api::StepIndex step) {
  return pass.graph().handler[step] || pass.record.steps[step].reopened;
}

api::Skip skip_cause(const Pass& pass, api::StepIndex step, const Readiness& readiness, api::Skip halt) {
  const api::Skip halted = halt == api::Skip::None || outlasts_halt(pass, step) ? api::Skip::None : halt;
  if (readiness.state != Readiness::State::Never) return halted;
  return halted != api::Skip::None && halted == pass.record.steps[step].skip ? halted : readiness.cause;
}

void skip(Pass& pass, api::StepIndex step, const Readiness& readiness, api::Skip cause) {
  api::StepRecord& entry = pass.record.steps[step];
  if (entry.run == 0 && entry.skip == api::Skip::None) {
    for (const api::StepIndex target : pass.graph().targets[step]) {
      if (pass.record.steps[target].finished()) entry.after.push_back(present_run(pass.record, target));
    }
    std::ranges::sort(entry.after);
  }
  entry.skip = cause;
  entry.note = readiness.cause == cause ? condition_note(pass.record.steps[readiness.target]) : halt_note(cause);
  entry.block.reset();
  pass.record.touch(entry);
}

bool halt_cancels(const Pass& pass, api::StepIndex step, api::Skip halt) {
  if (halt == api::Skip::None || pass.spec().suspend || outlasts_halt(pass, step)) return false;
  return halt == api::Skip::Success || pass.spec().failure.action == api::FailureAction::Cancel;
}

void cancel(Pass& pass, api::StepIndex step, api::Skip halt) {
  api::StepRecord& entry = pass.record.steps[step];
  entry.progress = api::Progress::Cancelled;
  entry.skip = halt;
  entry.cancelling = true;
  entry.note = halt_note(halt);
  entry.completion_time = pass.in.now;
  pass.record.touch(entry);
}

}  // namespace jobflow::plan
