#include "controller/diagnose/success_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace jobflow::controller {
namespace {

constexpr Duration poll_interval = std::chrono::milliseconds(100);

}  // namespace

std::vector<model::NodeId> SuccessCheck::review(std::span<const model::NodeId> changed, plan::Findings& findings) {
  for (auto& [node, finding] : findings) explain_by_eviction(node, finding);
  const std::map<model::NodeId, Instant> waiting = std::exchange(unverified_since_, {});
  for (const auto& [node, since] : waiting) review(node, since, findings);
  for (const model::NodeId node : changed) {
    if (!waiting.contains(node)) review(node, context_.now(), findings);
  }
  if (!idle()) context_.wake(poll_interval);
  return {std::views::keys(waiting).begin(), std::views::keys(waiting).end()};
}

void SuccessCheck::review(model::NodeId node, Instant since, plan::Findings& findings) {
  const model::Job* job = unrecorded_success(node);
  if (job == nullptr) return;
  std::optional<std::string> words = pods_.cut_short(*job);
  if (!words && pods_.is_behind(*job)) {
    if (context_.now() < since + JobPodWatch::patience) {
      findings[node] = {job->attempt, plan::Unverified()};
      unverified_since_[node] = since;
      return;
    }
    // An evicted pod whose end has not been shown may have exited with 0. One that failed was replaced.
    if (pods_.has_open_eviction(*job)) words = pods_.eviction(*job);
  }
  if (!words) return;
  const std::string reason(model::failure::disrupted);
  findings[node] = {job->attempt, model::Failure{{reason, std::move(*words)}, {.cause = reason}}};
}

// Some Jobs fail as soon as their pod is evicted. If it then exits with 0, or is gone, no failed pod can say why.
void SuccessCheck::explain_by_eviction(model::NodeId node, plan::Finding& finding) const {
  auto* failure = std::get_if<model::Failure>(&finding.result);
  const auto jobs = jobs_.of(node);
  const auto job = std::ranges::find(jobs, finding.attempt, &model::Job::attempt);
  if (failure == nullptr || failure->pods != model::PodFailure() || job == jobs.end()) return;
  if (failure->note.reason != "BackoffLimitExceeded") return;
  if (const auto words = pods_.eviction(*job)) {
    failure->pods.cause = model::failure::disrupted;
    failure->note.message = fmt::format("{}; {}", *words, failure->note.message);
  }
}

// The controller of any other kind decides what an eviction means to its jobs, and a bare pod says itself how it ended.
const model::Job* SuccessCheck::unrecorded_success(model::NodeId node) const {
  const auto jobs = jobs_.of(node);
  const auto latest = std::ranges::max_element(jobs, {}, &model::Job::attempt);
  if (latest == jobs.end()) return nullptr;
  const model::Job& job = *latest;
  if (job.phase != model::JobPhase::Succeeded ||
      (job.kind != model::JobKind::Batch && job.kind != model::JobKind::JobSet))
    return nullptr;
  const model::NodeRecord* recorded = records_.find(node);
  const bool is_news = recorded == nullptr || job.attempt > recorded->attempt ||
                       (job.attempt == recorded->attempt && recorded->state == model::NodeState::Live);
  return is_news ? &job : nullptr;
}

}  // namespace jobflow::controller
