#include "controller/save/flow_events.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"

namespace jobflow::controller {
namespace {

// Thousands of steps can fail at once, and the status names them all.
constexpr std::size_t max_waiting_failures = 10;
constexpr std::size_t max_waiting = 25;

void add(FlowState& state, kube::Event event) {
  if (state.saving.events.size() < max_waiting) state.saving.events.push_back(std::move(event));
}

}  // namespace

void note_replan(FlowState& state, std::string summary) {
  add(state, {false, "Replanned", "Plan", std::move(summary)});
}

void note_failures(FlowState& state, const plan::Plan& plan) {
  for (const model::StepIndex index : plan.failed) {
    if (state.saving.events.size() >= max_waiting_failures) return;
    const model::StepRecord& step = state.record->steps[index];
    if (step.note.reason.empty()) continue;  // an edit that came with the failure reruns the step
    const bool for_good = step.progress == model::Progress::Failed;
    add(state, {true, for_good ? "StepFailed" : "AttemptFailed", "Run",
                for_good ? fmt::format("step {} failed ({}): {}", step.name, step.note.reason, step.note.message)
                         : fmt::format("step {}: {}", step.name, step.note.message)});
  }
}

void note_conditions(FlowState& state, const std::vector<model::Condition>& conditions) {
  const std::vector<model::Condition>& before = state.saving.conditions;
  for (const model::Condition& now : conditions) {
    const auto old = std::ranges::find(before, now.type, &model::Condition::type);
    const bool turned = old == before.end() || old->holds != now.holds;
    if (!turned && old->note == now.note) continue;
    if (now.type == "Planned" && !now.holds) add(state, {true, now.note.reason, "Plan", now.note.message});
    if (now.type == "Blocked" && now.holds) add(state, {true, now.note.reason, "Start", now.note.message});
    if (now.type == "Failed" && now.holds && turned) add(state, {true, "FlowFailed", "Run", now.note.message});
  }
}

void announce(kube::EventRecorder& recorder, const FlowState& state, const kube::Event& event) {
  const model::Metadata& meta = state.flow.meta;
  log::info("{}: {}: {}", state.name(), event.reason, event.note);
  recorder.record({std::string(model::flow_group_version), "JobFlow", meta.ns, meta.name, meta.uid}, event);
}

}  // namespace jobflow::controller
