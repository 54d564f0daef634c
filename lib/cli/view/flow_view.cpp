#include "cli/view/flow_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "cli/render/terminal/words.hpp"
#include "model/names.hpp"

namespace jobflow::cli {
namespace {

using model::StepState;

constexpr std::size_t most_targets_named = 3;

void list_steps(const model::FlowSpec& spec, FlowView& view) {
  model::Errors errors;
  std::vector<model::StepIndex> order = model::build_graph(spec, errors).order;
  view.ordered = errors.empty();
  if (!view.ordered) {
    order.resize(spec.steps.size());
    std::iota(order.begin(), order.end(), 0);
  }
  for (const model::StepIndex index : order) {
    view.steps.push_back({.name = spec.steps[index].name,
                          .depends_on = spec.steps[index].depends_on,
                          .finally = spec.steps[index].finally,
                          .fans_out = spec.steps[index].fans_out(),
                          .short_form = spec.steps[index].short_form,
                          .node = model::node_id(spec.steps[index].name),
                          .kind = spec.steps[index].job_kind});
    if (const std::string& name = spec.steps[index].template_name; name.starts_with(model::flow_template_prefix))
      view.steps.back().flow_template = name.substr(model::flow_template_prefix.size());
  }
}

void describe(StepView& step, const model::NodeRecord& record, const model::StepStatus& status) {
  step.state = status.state;
  step.note = status.note;
  step.node = status.node;
  step.attempt = record.has_fanned_out() ? 0 : record.attempt;
  step.job = record.job;
  step.stuck = record.stuck() && record.reason != model::waiting::suspended;
  step.approval = status.approval;
  step.pod_failure = *record.run.pod_failure;
  step.outdated = record.run.outdated && record.has_run();
  step.template_changed = record.run.made_from.newer != 0;
  step.outputs = record.run.outputs;
  step.done = record.done();
  step.has_run = record.has_run();
  if (step.live() || step.ended()) step.start_time = record.details.start_time;
  if (step.ended()) step.completion_time = record.details.completion_time;
  const auto& history = record.details.history;
  const auto running = std::ranges::find(history, model::SparseText("Running"), &model::PhaseChange::volcano_phase);
  if (running != history.end()) step.running_since = running->since;
}

void take_items(StepView& step, const model::Record& record, const model::ItemsStatus& items) {
  step.counts = items.counts;
  step.template_changed = step.template_changed || items.counts.template_changed;
  for (const auto& [label, status] : items.list) {
    const model::NodeRecord* node = record.find(status.node);
    step.items.push_back(view_item(step.name, label, node != nullptr ? *node : model::NodeRecord(), status));
    step.items.back().kind = step.kind;
  }
}

void take_record(const model::Record& record, const model::Status& status, FlowView& view) {
  view.phase = record.flow().phase;
  view.interruption = record.flow().interruption;
  view.start_time = record.flow().start_time;
  view.completion_time = record.flow().completion_time;
  view.last_edit = record.flow().last_edit;
  view.outputs = status.outputs;

  std::unordered_map<std::string, std::size_t> positions;
  for (std::size_t position = 0; position < view.steps.size(); ++position) {
    positions.emplace(view.steps[position].name, position);
  }
  for (std::size_t index = 0; index < status.steps.size(); ++index) {
    const model::NodeRecord& step = record[status.steps[index].node];
    // An edit that is invalid, or not yet seen, can drop a step that the operator still tracks.
    const auto [entry, dropped] = positions.emplace(step.name, view.steps.size());
    if (dropped) view.steps.push_back({.name = step.name});
    describe(view.steps[entry->second], step, status.steps[index]);
    if (const auto& items = status.steps[index].items) take_items(view.steps[entry->second], record, *items);
  }
}

void take_volcano_status(const model::VolcanoStatus& volcano, FlowView& view) {
  view.phase = volcano.phase;
  std::unordered_map<std::string_view, StepState> states;
  for (const std::string& job : volcano.live_jobs) states[job] = StepState::Running;
  for (const std::string& job : volcano.completed_jobs) states[job] = StepState::Succeeded;
  for (const std::string& job : volcano.failed_jobs) states[job] = StepState::Failed;
  for (const std::string& job : volcano.terminated_jobs) states[job] = StepState::Failed;
  for (StepView& step : view.steps) {
    if (const auto found = states.find(model::plain_job_name(view.name, step.name)); found != states.end()) {
      step.state = found->second;
      step.job = found->first;
      step.attempt = 1;
    } else if (volcano.phase == model::Phase::Succeed) {
      step.state = StepState::Succeeded;
    }
    step.done = step.state == StepState::Succeeded;
  }
}

// A large flow's status has shed its messages, and Volcano's controller writes none.
void explain_waits(FlowView& view) {
  std::unordered_set<std::string_view> ended;
  for (const StepView& step : view.steps) {
    if (step.ended()) ended.insert(step.name);
  }
  for (StepView& step : view.steps) {
    if (step.state != StepState::Waiting || !step.note.message.empty() || !step.approval.empty()) continue;
    std::vector<std::string> open;
    for (const std::string& target : step.depends_on.targets) {
      if (!ended.contains(target)) open.push_back(target);
    }
    if (!open.empty()) step.note.message = fmt::format("Waits for {}", name_list(open, most_targets_named));
  }
}

void add_all(const std::vector<StepView>& steps, std::vector<const StepView*>& all) {
  for (const StepView& step : steps) {
    all.push_back(&step);
    add_all(step.items, all);
    add_all(step.inner, all);
  }
}

std::vector<std::string> problems_of(const model::Flow& flow, const model::Status& status) {
  std::vector<std::string> problems;
  for (const model::FieldError& error : flow.errors) problems.push_back(model::to_string(error));
  // The operator knows more than the spec tells: its topology levels, and what `updatePolicy: Reject` forbids.
  const auto planned = std::ranges::find(status.conditions, "Planned", &model::Condition::type);
  const bool refused = planned != status.conditions.end() && !planned->holds;
  if (problems.empty() && refused && status.observed_generation == flow.meta.generation) {
    problems.push_back(planned->note.message);
  }
  return problems;
}

}  // namespace

bool is_live(StepState state) {
  return state == StepState::Pending || state == StepState::Running;
}

bool has_ended(StepState state) {
  return state == StepState::Succeeded || state == StepState::Failed || state == StepState::Skipped ||
         state == StepState::Cancelled;
}

std::size_t FlowView::count(StepState state) const {
  return std::ranges::count(steps, state, &StepView::state);
}

std::string FlowView::progress() const {
  std::size_t done = 0;
  std::size_t total = 0;
  for (const StepView& step : steps) {
    done += step.counts.total > 0 ? step.counts.done : static_cast<std::size_t>(step.done);
    total += std::max<std::size_t>(step.counts.total, 1);
  }
  return fmt::format("{}/{}", done, total);
}

std::vector<const StepView*> FlowView::steps_and_items() const {
  std::vector<const StepView*> all;
  add_all(steps, all);
  return all;
}

std::string_view FlowView::summary() const {
  if (!problems.empty()) return "Invalid";
  if (phase == model::Phase::Failed && interruption) return model::to_string(*interruption);
  if (phase == model::Phase::Succeed || phase == model::Phase::Failed) return model::to_string(phase);
  if (suspended) return "Suspended";
  if (stopped || interruption) return "Stopping";
  if (count(StepState::Blocked) > 0 || std::ranges::any_of(steps_and_items(), &StepView::stuck)) return "Blocked";
  const bool awaits_approval = std::ranges::any_of(steps, [](const StepView& step) { return !step.approval.empty(); });
  return awaits_approval ? model::waiting::for_approval : model::to_string(phase);
}

const StepView* FlowView::find(std::string_view step) const {
  const auto found = std::ranges::find(steps, step, &StepView::name);
  return found != steps.end() ? &*found : nullptr;
}

StepView view_item(std::string_view step, std::string label, const model::NodeRecord& record,
                   const model::StepStatus& status) {
  StepView item{.name = fmt::format("{}[{}]", step, label), .label = std::move(label)};
  describe(item, record, status);
  return item;
}

FlowView view_flow(const model::Flow& flow, const model::StoredStatus& stored) {
  FlowView view{.ns = flow.meta.ns,
                .name = flow.meta.name,
                .suspended = flow.spec.suspend,
                .stopped = flow.spec.stop,
                .limits_parallelism = flow.spec.parallelism.has_value(),
                .params = flow.spec.short_form->params,
                .uid = flow.meta.uid,
                .root = flow.spec.short_form->caller.root};
  if (flow.spec.managed_by != model::operator_name) view.managed_by = flow.spec.managed_by;
  view.problems = problems_of(flow, stored.status);
  list_steps(flow.spec, view);
  if (stored.record) {
    view.observed =
        std::max(stored.status.observed_generation, stored.record->flow().generation) >= flow.meta.generation;
    take_record(*stored.record, stored.status, view);
  } else {
    // Volcano's controller does not say which generation it has seen.
    view.observed = stored.volcano.phase != model::Phase::Pending || !stored.volcano.live_jobs.empty();
    take_volcano_status(stored.volcano, view);
  }
  explain_waits(view);
  return view;
}

}  // namespace jobflow::cli
