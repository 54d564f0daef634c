#include "plan/run/halt.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/edit/runs.hpp"

namespace jobflow::plan {
namespace {

bool has_failure(const model::Record& record) {
  return std::ranges::any_of(std::span(record.steps).first(record.present),
                             [](const model::StepRecord& step) { return step.progress == model::Progress::Failed; });
}

bool success_is_met(const Pass& pass) {
  const std::vector<model::StepIndex>& targets = pass.graph().success_targets;
  const auto succeeded = [&](model::StepIndex step) {
    return pass.record.steps[step].progress == model::Progress::Succeeded;
  };
  if (pass.spec().success.quantifier == model::Quantifier::Any) {
    return targets.empty() || std::ranges::any_of(targets, succeeded);
  }
  // A skip that success caused is no ground for success, or no edit of the policy could lift it.
  return std::ranges::all_of(targets, [&](model::StepIndex step) {
    return succeeded(step) || pass.record.steps[step].skip == model::Skip::Condition;
  });
}

model::Note halt_note(model::Skip halt) {
  if (halt == model::Skip::Success) return {"SuccessPolicyMet", "The flow's successPolicy was met without it"};
  return {"FlowFailed", "Another step failed, and the failurePolicy stops the flow"};
}

model::Note condition_note(const model::StepRecord& target) {
  std::string_view outcome = "was skipped";
  if (target.progress == model::Progress::Succeeded) outcome = "succeeded";
  if (target.progress == model::Progress::Failed) outcome = "failed";
  if (target.progress == model::Progress::Cancelled) outcome = "was cancelled";
  return {"ConditionNotMet", fmt::format("Its condition can no longer hold: {} {}", target.name, outcome)};
}

}  // namespace

model::Skip find_halt(const Pass& pass) {
  if (pass.spec().failure.action != model::FailureAction::Continue && has_failure(pass.record))
    return model::Skip::Failure;
  return success_is_met(pass) ? model::Skip::Success : model::Skip::None;
}

bool outlasts_halt(const Pass& pass, model::StepIndex step) {
  return pass.graph().handler[step] || pass.record.steps[step].reopened;
}

model::Skip skip_cause(const Pass& pass, model::StepIndex step, const Readiness& readiness, model::Skip halt) {
  const model::Skip halted = halt == model::Skip::None || outlasts_halt(pass, step) ? model::Skip::None : halt;
  if (readiness.state != Readiness::State::Never) return halted;
  return halted != model::Skip::None && halted == pass.record.steps[step].skip ? halted : readiness.cause;
}

void skip(Pass& pass, model::StepIndex step, const Readiness& readiness, model::Skip cause) {
  model::StepRecord& entry = pass.record.steps[step];
  if (entry.run == 0 && entry.skip == model::Skip::None) {
    for (const model::StepIndex target : pass.graph().targets[step]) {
      if (pass.record.steps[target].finished()) entry.after.push_back(present_run(pass.record, target));
    }
    std::ranges::sort(entry.after);
  }
  entry.skip = cause;
  entry.note = readiness.cause == cause ? condition_note(pass.record.steps[readiness.target]) : halt_note(cause);
  entry.block.reset();
  pass.record.touch(entry);
}

bool halt_cancels(const Pass& pass, model::StepIndex step, model::Skip halt) {
  if (halt == model::Skip::None || pass.spec().suspend || outlasts_halt(pass, step)) return false;
  return halt == model::Skip::Success || pass.spec().failure.action == model::FailureAction::Cancel;
}

void cancel(Pass& pass, model::StepIndex step, model::Skip halt) {
  model::StepRecord& entry = pass.record.steps[step];
  entry.progress = model::Progress::Cancelled;
  entry.skip = halt;
  entry.cancelling = true;
  entry.note = halt_note(halt);
  entry.completion_time = pass.in.now;
  pass.record.touch(entry);
}

}  // namespace jobflow::plan
