#include "plan/describe/describer.hpp"

#include <fmt/format.h>

#include "plan/judge/approval.hpp"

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

model::Note waiting_for_targets(const Pass& pass, const Node& node, Position position) {
  constexpr std::size_t max_named = 3;
  const model::DependsOn& depends_on = node.step().depends_on;
  if (node.step().finally && depends_on.targets.empty())
    return {"WaitingForTargets", "Waits for all other steps to end"};
  std::vector<std::string_view> named;
  std::size_t count = 0;
  for (const Group* group : node.group.targets) {
    const model::NodeRecord& target = group->record();
    const bool runs_as_awaited = depends_on.when == model::When::Running && !depends_on.probe &&
                                 standing_of(pass, target).state == Standing::State::Runs;
    if ((target.finished() && !target.cancelling) || runs_as_awaited) continue;
    if (++count <= max_named) named.push_back(target.name);
  }
  if (const Node* twin = node.twin(); twin != nullptr && count == 0) {
    const std::string name =
        twin->is_backlog() ? twin->group.name_at(node.is_backlog() ? position : node.position) : twin->name();
    return {"WaitingForTargets", fmt::format("Waits for {} to succeed", name)};
  }
  const bool one_of = depends_on.strategy == model::Quantifier::Any && count > 1;
  const std::string rest = count > max_named ? fmt::format(" and {} more", count - max_named) : "";
  return {depends_on.probe ? "WaitingForProbe" : "WaitingForTargets",
          fmt::format("Waits for {}{}{} to {}", one_of ? "one of " : "",
                      count == 0 ? "its targets" : fmt::to_string(fmt::join(named, ", ")), rest,
                      awaited_event(depends_on))};
}

model::Note hold_note(const Pass& pass, const model::NodeRecord& node, Hold hold) {
  switch (hold) {
    case Hold::InvalidSpec:
      return {"NotPlanned", "Nothing starts until the spec is put right"};
    case Hold::PreviousJob:
      return {"WaitingForPreviousJob",
              fmt::format("Waits until job {} is gone", pass.occupied(node) ? node.job : pass.record[node.group].job)};
    case Hold::PreviousPods:
      if (const model::Note& cause = *pass.launch(node)->cause; !cause.reason.empty()) return cause;
      return {"WaitingForPreviousJob", fmt::format("Waits until the pods of job {} have stopped", node.job)};
    case Hold::Suspended:
      return {"FlowSuspended", "Waits until the flow is resumed"};
    case Hold::Approval:
      return {std::string(model::waiting::for_approval), "Waits for approval"};
    case Hold::Lock:
      return *pass.launch(node)->cause;
    case Hold::Parallelism:
      return {"ParallelismLimit",
              fmt::format("Waits for one of the flow's {} slots", pass.spec().parallelism.value_or(0))};
    case Hold::Backoff:
      return {"RetryBackoff", "Waits for its retry"};
    default:
      return {"Starting", "Its job is being created"};
  }
}

void describe_live(const model::NodeRecord& node, model::StepStatus& status) {
  const model::Job* job = status.job;
  if (job == nullptr || job->phase == model::JobPhase::Pending || job->phase == model::JobPhase::Failed)
    status.state = model::StepState::Pending;
  model::Note note = job != nullptr && !node.stuck() ? *job->note : node.note();
  if (job != nullptr && job->presence == model::Presence::Deleting)
    note = {"JobDeleting", "Someone is deleting its job"};
  if (job != nullptr && job->has_outputs())
    note = {"ReadingOutputs", "Its job has succeeded, and its outputs are being read"};
  status.note = with_rerun_cause(std::move(note), node);
}

}  // namespace

model::Note with_rerun_cause(model::Note note, const model::NodeRecord& node) {
  if (node.details.rerun_cause.empty()) return note;
  const std::string cause = "Runs again because " + *node.details.rerun_cause;
  if (note.reason.empty()) return {"Rerun", cause};
  return {std::move(note.reason), fmt::format("{}. {}", cause, note.message)};
}

Describer::Describer(const Pass& pass, const Scheduler* scheduler) : pass_(pass), scheduler_(scheduler) {
  if (scheduler != nullptr) with_slot_ = scheduler->with_slot(pass);
}

model::StepStatus Describer::describe(const model::NodeRecord& node, Position position) const {
  model::StepStatus status{node.id, model::shown_state(node), node.note(), pass_.latest_job(node)};
  if (status.state == model::StepState::Blocked) status.note = *node.details.block;
  if (node.state == model::NodeState::Live) describe_live(node, status);
  const bool waits = status.state == model::StepState::Waiting;
  if (scheduler_ == nullptr) {
    if (waits) status.note = with_rerun_cause(hold_note(pass_, node, Hold::InvalidSpec), node);
    return status;
  }
  const Node& planned = *scheduler_->nodes().find(node.id);
  if (waits) status.note = why_waiting(planned, position);
  if (status.note.reason == model::waiting::for_approval)
    status.approval = missing_approval(pass_, scheduler_->counters(), planned.group);
  if (node.is_item() && node.stopped()) status.note = why_item_stopped(planned);
  return status;
}

model::Note Describer::why_waiting(const Node& node, Position position) const {
  const Hold hold = scheduler_->hold(pass_, node, with_slot_);
  if (hold == Hold::Backoff && !node.record.reason.empty()) return node.record.note();
  if (hold == Hold::ItemParallelism)
    return {"ParallelismLimit", fmt::format("Waits for one of the step's {} slots", node.step().for_each->parallelism)};
  return with_rerun_cause(
      hold == Hold::Targets ? waiting_for_targets(pass_, node, position) : hold_note(pass_, node.record, hold),
      node.record);
}

// The record keeps no words for an item's skip, unless it shares that with its whole step.
model::Note Describer::why_item_stopped(const Node& item) const {
  const model::NodeRecord& step = item.group.record();
  if (item.record.skip.if_digest != 0 && item.record.skip.if_digest == step.skip.if_digest) return step.note();
  return why_stopped(pass_, scheduler_->condition(pass_, item), item.record.skip_cause);
}

}  // namespace jobflow::plan
