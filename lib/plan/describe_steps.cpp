#include <fmt/format.h>

#include "plan/describe.hpp"

namespace jobflow::plan {
namespace {

std::string_view awaited_event(const api::DependsOn& depends_on) {
  if (depends_on.probe) return "pass its probe";
  switch (depends_on.when) {
    case api::When::Succeeded:
      return "succeed";
    case api::When::Failed:
      return "fail";
    case api::When::Finished:
      return "finish";
    case api::When::Running:
      return "run";
  }
  return {};
}

api::Note waiting_for_targets(const api::Flow& flow, const api::Record& record, const Plan& plan,
                              api::StepIndex index) {
  constexpr std::size_t max_named = 3;
  const api::DependsOn& depends_on = flow.spec.steps[index].depends_on;
  std::vector<std::string_view> named;
  std::size_t count = 0;
  for (const api::StepIndex target : flow.graph.targets[index]) {
    const api::StepRecord& step = record.steps[target];
    const api::Job* job = step.progress == api::Progress::Live ? plan.latest[target] : nullptr;
    const bool runs = job != nullptr && job->phase == api::JobPhase::Running;
    if ((step.finished() && !step.cancelling) || (runs && depends_on.when == api::When::Running && !depends_on.probe))
      continue;
    if (++count <= max_named) named.push_back(step.name);
  }
  const bool one_of = depends_on.strategy == api::Quantifier::Any && count > 1;
  const std::string rest = count > max_named ? fmt::format(" and {} more", count - max_named) : "";
  return {depends_on.probe ? "WaitingForProbe" : "WaitingForTargets",
          fmt::format("Waits for {}{}{} to {}", one_of ? "one of " : "",
                      count == 0 ? "its targets" : fmt::to_string(fmt::join(named, ", ")), rest,
                      awaited_event(depends_on))};
}

api::Note hold_note(const api::Flow& flow, const api::Record& record, const Plan& plan, api::StepIndex index) {
  const api::StepRecord& step = record.steps[index];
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

api::Note with_rerun_cause(api::Note note, const api::StepRecord& step) {
  if (step.rerun_cause.empty()) return note;
  const std::string cause = "Runs again because " + step.rerun_cause;
  if (note.reason.empty()) return {"Rerun", cause};
  return {std::move(note.reason), fmt::format("{}. {}", cause, note.message)};
}

api::StepStatus describe_live(const api::StepRecord& step, const api::Job* job) {
  const bool runs = job != nullptr && job->phase == api::JobPhase::Running;
  api::Note note = job != nullptr ? job->note : api::Note{};
  if (job != nullptr && job->presence == api::Presence::Deleting) note = {"JobDeleting", "Someone is deleting its job"};
  return {runs ? api::StepState::Running : api::StepState::Pending, with_rerun_cause(std::move(note), step)};
}

api::StepStatus describe_step(const api::Flow& flow, const api::Record& record, const Plan& plan,
                              api::StepIndex index) {
  const api::StepRecord& step = record.steps[index];
  if (step.progress == api::Progress::Cancelled) return {api::StepState::Cancelled, step.note};
  if (step.skip != api::Skip::None) return {api::StepState::Skipped, step.note};
  if (step.block) return {api::StepState::Blocked, step.block->note};
  switch (step.progress) {
    case api::Progress::Live:
      return describe_live(step, plan.latest[index]);
    case api::Progress::Succeeded:
      return {api::StepState::Succeeded, step.note};
    case api::Progress::Unjudged:
    case api::Progress::Failed:
      return {api::StepState::Failed, step.note};
    default:
      if (plan.holds[index] == Hold::Backoff && !step.note.reason.empty()) return {api::StepState::Waiting, step.note};
      return {api::StepState::Waiting, with_rerun_cause(hold_note(flow, record, plan, index), step)};
  }
}

}  // namespace

std::vector<api::StepStatus> describe_steps(const api::Flow& flow, const api::Record& record, const Plan& plan) {
  std::vector<api::StepStatus> steps;
  steps.reserve(record.present);
  for (api::StepIndex index = 0; index < record.present; ++index)
    steps.push_back(describe_step(flow, record, plan, index));
  return steps;
}

}  // namespace jobflow::plan
