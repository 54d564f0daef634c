#include "controller/save/flow_events.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"

namespace jobflow::controller {
namespace {

// Thousands of steps can fail at once, and the status names them all.
constexpr std::size_t max_waiting_failures = 10;
constexpr std::size_t max_waiting = 25;
constexpr std::size_t max_recent_waits = 100;

std::string name_of(const model::Record& record, const plan::Planner& planner, const model::NodeRecord& node) {
  constexpr std::size_t max_name_bytes = 400;
  return shorten(planner.name_of(node.id).value_or(record[node.group].name), max_name_bytes);
}

}  // namespace

void FlowEvents::add(kube::Event event) {
  if (waiting_.size() < max_waiting) waiting_.push_back(std::move(event));
}

void FlowEvents::note_replan(std::string summary) {
  add({false, "Replanned", "Plan", std::move(summary)});
}

void FlowEvents::note_failures(const model::Record& record, const plan::Planner& planner, const plan::Plan& plan) {
  for (const model::NodeId id : plan.failed) {
    if (waiting_.size() >= max_waiting_failures) return;
    const model::NodeRecord& node = record[id];
    const std::string name = name_of(record, planner, node);
    if (node.reason.empty()) continue;  // an edit that came with the failure reruns the step
    if (node.state == model::NodeState::Failed) {
      add({true, node.is_item() ? "ItemFailed" : "StepFailed", "Run",
           fmt::format("step {} failed ({}): {}", name, node.reason, node.details.message)});
    } else {
      add({true, "AttemptFailed", "Run", fmt::format("step {}: {}", name, node.details.message)});
    }
  }
}

void FlowEvents::note_waits(const model::Record& record, const plan::Planner& planner, const plan::Plan& plan) {
  for (const model::NodeId id : plan.stuck) {
    const model::NodeRecord* node = record.find(id);
    if (node == nullptr || node->reason.empty()) continue;
    const bool for_approval = node->reason == model::waiting::for_approval;
    if ((!for_approval && !node->stuck()) || !is_news(*node)) continue;
    add({!for_approval && node->reason != model::waiting::suspended, node->reason, "Start",
         fmt::format("step {}: {}", name_of(record, planner, *node),
                     for_approval ? "Waits for approval" : *node->details.message)});
  }
}

bool FlowEvents::is_news(const model::NodeRecord& node) {
  if (waiting_.size() >= max_waiting_failures) return false;
  const std::size_t wait = std::hash<std::string>()(fmt::format("{}/{}/{}", node.id, node.attempt, node.reason));
  if (std::ranges::count(recent_waits_, wait) > 0) return false;
  if (recent_waits_.size() == max_recent_waits) recent_waits_.erase(recent_waits_.begin());
  recent_waits_.push_back(wait);
  return true;
}

void FlowEvents::note_condition(const model::Condition& condition, KnownConditions::Change change) {
  const auto& [type, holds, note, since] = condition;
  if (change == KnownConditions::Change::None) return;
  if (type == "Planned" && !holds) add({true, note.reason, "Plan", note.message});
  if (type == "Blocked" && holds) add({true, note.reason, "Start", note.message});
  if (type == "Failed" && holds && change == KnownConditions::Change::Truth)
    add({true, "FlowFailed", "Run", note.message});
}

void FlowEvents::send(std::size_t count) {
  const auto sent = std::span(waiting_).first(std::min(count, waiting_.size()));
  for (const kube::Event& event : sent) announce(event);
  waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(sent));
}

void FlowEvents::report_obstacle(const model::Note& obstacle) {
  if (std::exchange(obstacle_, obstacle.reason) != obstacle.reason)
    announce({true, obstacle.reason, "Plan", obstacle.message});
}

void FlowEvents::announce(const kube::Event& event) {
  const model::Metadata& meta = context_.flow.meta;
  log::info("{}: {}: {}", context_.name(), event.reason, event.note);
  recorder_.record({std::string(model::flow_group_version), "JobFlow", meta.ns, meta.name, meta.uid}, event);
}

}  // namespace jobflow::controller
