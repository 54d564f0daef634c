#include "controller/save/flow_events.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "model/pipeline/slow_fan_out.hpp"

namespace jobflow::controller {
namespace {

// Thousands of steps can fail at once, and the status names them all.
constexpr std::size_t max_waiting_failures = 10;
constexpr std::size_t max_waiting = 25;
constexpr std::size_t max_recent_waits = 100;

// An item is known by its values, so its job stands for it here.
std::string subject_of(const model::Record& record, const model::NodeRecord& node) {
  const std::string& step = record[node.group].name;
  if (!node.is_item()) return "step " + step;
  return fmt::format("an item of step {}{}", step, node.job.empty() ? "" : " with job " + node.job);
}

// What is known of a failure without its message: "BackoffLimitExceeded, OOMKilled, exit code 137".
std::string facts_of(const model::NodeRecord& node) {
  const model::PodFailure& pods = *node.run.pod_failure;
  const bool adds_cause = !pods.cause.empty() && pods.cause != *node.reason;
  return fmt::format("{}{}{}", node.reason, adds_cause ? ", " + pods.cause : "",
                     pods.exit_code ? fmt::format(", exit code {}", *pods.exit_code) : "");
}

}  // namespace

// Events and the log have more readers than the flow. Any message may quote a value, in the words of the API server,
// the kubelet or a container too, so a flow that has values keeps its messages in its status. So
// does any flow with the last words of a container, which can be the end of its log.
std::string FlowEvents::without_values(const std::string& message, bool may_quote_container) const {
  if (!context_.flow.spec.short_form->references_in_jobs && !may_quote_container) return message;
  return fmt::format("see `kubectl jobflow get {}` for the cause", context_.flow.meta.name);
}

void FlowEvents::add(kube::Event event) {
  if (waiting_.size() < max_waiting) waiting_.push_back(std::move(event));
}

void FlowEvents::note_replan(std::string summary) {
  add({false, "Replanned", "Plan", std::move(summary)});
}

void FlowEvents::note_failures(const model::Record& record, const plan::Plan& plan) {
  for (const model::NodeId id : plan.failed) {
    if (waiting_.size() >= max_waiting_failures) return;
    const model::NodeRecord& node = record[id];
    if (node.reason.empty()) continue;  // an edit that came with the failure reruns the step
    const bool for_good = node.state == model::NodeState::Failed;
    const char* final_reason = node.is_item() ? "ItemFailed" : "StepFailed";
    add({true, for_good ? final_reason : "AttemptFailed", "Run",
         fmt::format("{}{} failed ({}): {}", for_good ? "" : "an attempt of ", subject_of(record, node), facts_of(node),
                     without_values(node.details.message, node.run.pod_failure->exit_code.has_value()))});
  }
}

void FlowEvents::note_waits(const model::Record& record, const plan::Plan& plan) {
  for (const model::NodeId id : plan.stuck) {
    const model::NodeRecord* node = record.find(id);
    if (node == nullptr || node->reason.empty()) continue;
    const bool for_approval = node->reason == model::waiting::for_approval;
    if ((!for_approval && !node->stuck()) || !is_news(*node)) continue;
    add({!for_approval && node->reason != model::waiting::suspended, node->reason, "Start",
         fmt::format("{}: {}", subject_of(record, *node),
                     for_approval ? "Waits for approval" : without_values(node->details.message))});
  }
}

void FlowEvents::note_fan_out(const std::string& step, std::size_t items) {
  const std::pair fan_out(step, items);
  if (std::ranges::count(slow_fan_outs_, fan_out) > 0) return;
  if (const auto warning = model::slow_fan_out_warning(items)) {
    slow_fan_outs_.push_back(fan_out);
    add({true, "SlowFanOut", "Start", fmt::format("step {}: {}", step, *warning)});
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
  if (type == "Planned" && !holds) add({true, note.reason, "Plan", without_values(note.message)});
  if (type == "Blocked" && holds) add({true, note.reason, "Start", without_values(note.message)});
  if (type == "Failed" && holds && change == KnownConditions::Change::Truth)
    add({true, "FlowFailed", "Run", without_values(note.message)});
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
