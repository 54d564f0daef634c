#include "jobs/pod_status/failure.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "jobs/built_in/fields.hpp"
#include "jobs/pod_status/helper_problem.hpp"
#include "jobs/wiring/helper_containers.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// It is killed when the others have ended, so its exit code says nothing.
bool is_sidecar(const json::Value& pod, std::string_view container) {
  return std::ranges::any_of(json::items(at(pod, "spec", "initContainers")), [&](const json::Value& each) {
    return json::text(at(each, "name")) == container && json::text(at(each, "restartPolicy")) == "Always";
  });
}

// The status of the first that ran out of memory, or else of the first that failed. The container that uploads may
// fail only because another has, so it comes last. Null if there is none.
const json::Value* failed_container(const json::Value& pod) {
  const json::Value* first = nullptr;
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json::Value& status : json::items(at(pod, "status", list))) {
      const json::Value& end = at(status, "state", "terminated");
      if (json::integer(at(end, "exitCode")).value_or(0) == 0 || is_sidecar(pod, json::text(at(status, "name"))))
        continue;
      if (json::text(at(end, "reason")) == model::failure::oom_killed) return &status;
      if (first == nullptr || json::text(at(*first, "name")) == helper_container::upload) first = &status;
    }
  }
  return first;
}

// A pod may be ended while the container that complained waits for its restart.
std::optional<helper::StepProblem> first_helper_problem(const json::Value& pod) {
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json::Value& status : json::items(at(pod, "status", list))) {
      if (auto problem = helper_problem_in(status)) return problem;
    }
  }
  return std::nullopt;
}

// A termination message may be the end of a log, in which the cause comes last.
std::string last_words(std::string_view message) {
  constexpr std::size_t max_bytes = 300;
  message = message.substr(0, message.find_last_not_of(" \t\r\n") + 1);
  if (message.size() <= max_bytes) return std::string(message);
  const auto continues_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
  message.remove_prefix(message.size() - max_bytes);
  return "..." + std::string(std::ranges::find_if_not(message, continues_character), message.end());
}

}  // namespace

bool FailedPod::outranks(const FailedPod& other) const {
  const auto rank = [](const FailedPod& pod) {
    return std::tuple(!pod.was_killed, pod.time, !pod.facts.cause.empty());
  };
  return rank(*this) > rank(other);
}

std::optional<FailedPod> read_failed_pod(const model::JobKind& kind, const json::Value& pod) {
  if (json::text(at(pod, "status", "phase")) != "Failed") return std::nullopt;
  const std::string name = read_name(at(pod, "metadata", "name"));
  FailedPod failed{.message = fmt::format("Pod {} failed", name),
                   .time = read_time(at(pod, "metadata", "creationTimestamp")).value_or(model::Time())};
  const json::Value* status = failed_container(pod);
  if (status != nullptr) {
    using Limits = std::numeric_limits<std::int32_t>;
    const json::Value& end = at(*status, "state", "terminated");
    const std::string reason = read_name(at(end, "reason"));
    failed.container = read_name(at(*status, "name"));
    failed.facts = {reason == model::failure::oom_killed ? reason : "",
                    std::clamp<std::int64_t>(*json::integer(at(end, "exitCode")), Limits::min(), Limits::max())};
    failed.time = read_time(at(end, "finishedAt")).value_or(failed.time);
    failed.message = fmt::format("Container {} of pod {} ended with {}, exit code {}", failed.container, name,
                                 reason.empty() ? "Error" : reason, *failed.facts.exit_code);
    if (const std::string words = last_words(json::text(at(end, "message"))); !words.empty())
      failed.message.append(": ").append(words);
  }
  if (const auto problem = status != nullptr ? helper_problem_in(*status) : first_helper_problem(pod)) {
    failed.reason = problem->reason;
    failed.message = problem->what();
  }
  if (const auto disruption = read_disruption(kind, pod)) {
    failed.facts.cause = model::failure::disrupted;
    failed.message = failed.container.empty() ? disruption->note.message
                                              : fmt::format("{}. {}", failed.message, disruption->note.message);
  } else if (const std::string words = note_from("", at(pod, "status")).message; !words.empty()) {
    failed.message += fmt::format(" ({})", words);
  }
  failed.message = shorten(failed.message, max_symptom_bytes);
  failed.was_killed =
      !at(pod, "metadata", "deletionTimestamp").IsNull() && failed.facts.cause != model::failure::disrupted;
  return failed;
}

void FailureCollector::add_pod(const json::Value& pod) {
  std::optional<FailedPod> failed = read_failed_pod(job_.kind, pod);
  if (!failed || !job_of_pod(job_.kind, pod).is_about(job_)) return;
  if (!last_ || failed->outranks(*last_)) last_ = std::move(failed);
}

void FailureCollector::add_disruption(const Symptom& disruption) {
  if (last_ && !last_->was_killed && last_->time >= disruption.time) return;
  last_ = {.facts = {.cause = disruption.note.reason}, .message = disruption.note.message, .time = disruption.time};
}

model::Failure FailureCollector::result() const {
  if (!last_) return {*job_.note};
  if (!last_->reason.empty() && last_->facts.cause.empty()) return {{last_->reason, last_->message}, last_->facts};
  const std::string& own = job_.note->message;
  return {{job_.note->reason, own.empty() ? last_->message : fmt::format("{}; {}", last_->message, own)}, last_->facts};
}

}  // namespace jobflow::jobs
