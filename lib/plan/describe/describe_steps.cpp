#include <fmt/format.h>

#include "plan/describe/describe.hpp"

namespace jobflow::plan {
namespace {

std::string_view awaited_event(const model::DependsOn& depends_on) {
  if (depends_on.probe) return "pass its probe";
  switch (depends_on.when) {
    case model::When::Succeeded:
      return "succeed";
    case model::When::Failed:
      return "fail";
    case model::When::Finished:
      return "finish";
    case model::When::Running:
      return "run";
  }
  return {};
}

model::Note waiting_for_targets(const model::Flow& flow, const model::Record& record, const Plan& plan,
                                model::StepIndex index) {
  constexpr std::size_t max_named = 3;
  const model::DependsOn& depends_on = flow.spec.steps[index].depends_on;
  std::vector<std::string_view> named;
  std::size_t count = 0;
  for (const model::StepIndex target : flow.graph.targets[index]) {
    const model::StepRecord& step = record.steps[target];
    const model::Job* job = step.progress == model::Progress::Live ? plan.latest[target] : nullptr;
    const bool runs = job != nullptr && job->phase == model::JobPhase::Running;
    if ((step.finished() && !step.cancelling) || (runs && depends_on.when == model::When::Running && !depends_on.probe))
      continue;
    if (++count <= max_named) named.push_back(step.name);
  }
  const bool one_of = depends_on.strategy == model::Quantifier::Any && count > 1;
  const std::string rest = count > max_named ? fmt::format(" and {} more", count - max_named) : "";
  return {depends_on.probe ? "WaitingForProbe" : "WaitingForTargets",
          fmt::format("Waits for {}{}{} to {}", one_of ? "one of " : "",
                      count == 0 ? "its targets" : fmt::to_string(fmt::join(named, ", ")), rest,
                      awaited_event(depends_on))};
}

model::Note hold_note(const model::Flow& flow, const model::Record& record, const Plan& plan, model::StepIndex index) {
  const model::StepRecord& step = record.steps[index];
  switch (plan.holds[index]) {
    case Hold::InvalidSpec:
      return {"NotPlanned", "Nothing starts until the spec is put right"};
    case Hold::Targets:
      return waiting_for_targets(flow, record, plan, index);
    case Hold::PreviousJob:
      return {"WaitingForPreviousJob", fmt::format("Waits until job {} is gone", step.job)};
    case Hold::Suspended:
      return {"FlowSuspended", "Waits until the flow is resumed"};
    case Hold::Parallelism:
      return {"ParallelismLimit",
              fmt::format("Waits for one of the flow's {} slots", flow.spec.parallelism.value_or(0))};
    case Hold::Backoff:
      return {"RetryBackoff", "Waits for its retry"};
    default:
      return {"Starting", "Its job is being created"};
  }
}

model::Note with_rerun_cause(model::Note note, const model::StepRecord& step) {
  if (step.rerun_cause.empty()) return note;
  const std::string cause = "Runs again because " + step.rerun_cause;
  if (note.reason.empty()) return {"Rerun", cause};
  return {std::move(note.reason), fmt::format("{}. {}", cause, note.message)};
}

model::StepStatus describe_live(const model::StepRecord& step, const model::Job* job) {
  const bool runs = job != nullptr && job->phase == model::JobPhase::Running;
  model::Note note = job != nullptr ? job->note : model::Note{};
  if (job != nullptr && job->presence == model::Presence::Deleting)
    note = {"JobDeleting", "Someone is deleting its job"};
  return {runs ? model::StepState::Running : model::StepState::Pending, with_rerun_cause(std::move(note), step)};
}

model::StepStatus describe_step(const model::Flow& flow, const model::Record& record, const Plan& plan,
                                model::StepIndex index) {
  const model::StepRecord& step = record.steps[index];
  if (step.progress == model::Progress::Cancelled) return {model::StepState::Cancelled, step.note};
  if (step.skip != model::Skip::None) return {model::StepState::Skipped, step.note};
  if (step.block) return {model::StepState::Blocked, step.block->note};
  switch (step.progress) {
    case model::Progress::Live:
      return describe_live(step, plan.latest[index]);
    case model::Progress::Succeeded:
      return {model::StepState::Succeeded, step.note};
    case model::Progress::Unjudged:
    case model::Progress::Failed:
      return {model::StepState::Failed, step.note};
    default:
      if (plan.holds[index] == Hold::Backoff && !step.note.reason.empty())
        return {model::StepState::Waiting, step.note};
      return {model::StepState::Waiting, with_rerun_cause(hold_note(flow, record, plan, index), step)};
  }
}

}  // namespace

std::vector<model::StepStatus> describe_steps(const model::Flow& flow, const model::Record& record, const Plan& plan) {
  std::vector<model::StepStatus> steps;
  steps.reserve(record.present);
  for (model::StepIndex index = 0; index < record.present; ++index)
    steps.push_back(describe_step(flow, record, plan, index));
  return steps;
}

}  // namespace jobflow::plan
