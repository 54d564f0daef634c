#include "jobs/pod_status/symptoms.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "jobs/built_in/fields.hpp"
#include "jobs/jobs.hpp"
#include "jobs/keys.hpp"
#include "jobs/pod_status/helper_problem.hpp"

namespace jobflow::jobs {
namespace {

using json::at;
using Synonym = std::pair<std::string_view, std::string_view>;

// The kubelet's and the controllers' reasons, and ours for each.
constexpr auto container_reasons = std::to_array<Synonym>({{"ErrImagePull", "ImagePullBackOff"},
                                                           {"ImagePullBackOff", "ImagePullBackOff"},
                                                           {"ErrImageNeverPull", "ImagePullBackOff"},
                                                           {"ImageInspectError", "ImagePullBackOff"},
                                                           {"SignatureValidationFailed", "ImagePullBackOff"},
                                                           {"RegistryUnavailable", "ImagePullBackOff"},
                                                           {"InvalidImageName", "InvalidImageName"},
                                                           {"CreateContainerConfigError", "CreateContainerConfigError"},
                                                           {"CreateContainerError", "CreateContainerConfigError"},
                                                           {"RunContainerError", "CrashLoopBackOff"},
                                                           {"CrashLoopBackOff", "CrashLoopBackOff"}});
constexpr auto event_reasons = std::to_array<Synonym>({{"FailedCreate", "FailedCreate"},
                                                       {"JobCreationFailed", "FailedCreate"},
                                                       {"FailedMount", "FailedMount"},
                                                       {"FailedAttachVolume", "FailedMount"},
                                                       {"FailedCreatePodSandBox", "FailedCreatePodSandBox"}});

std::string_view our_reason(std::span<const Synonym> table, const json::Value& reason) {
  const auto found = std::ranges::find(table, json::text(reason), &Synonym::first);
  return found == table.end() ? "" : found->second;
}

Symptom with_note(Symptom symptom, std::string_view reason, std::string_view message) {
  symptom.note = {std::string(reason), shorten(message, max_symptom_bytes)};
  return symptom;
}

// Whatever its status. A null value if there is none.
const json::Value& condition(const json::Value& object, std::string_view type) {
  static const json::Value none;
  const auto conditions = json::items(at(object, "status", "conditions"));
  const auto found =
      std::ranges::find(conditions, type, [](const json::Value& each) { return json::text(at(each, "type")); });
  return found == conditions.end() ? none : *found;
}

bool is_false(const json::Value& condition) {
  return json::text(at(condition, "status")) == "False";
}

std::string_view words_of(const json::Value& holder) {
  const std::string_view message = json::text(at(holder, "message"));
  return message.empty() ? json::text(at(holder, "reason")) : message;
}

Symptom owner_of(const json::Value& object) {
  const auto owners = json::items(at(object, "metadata", "ownerReferences"));
  if (owners.empty()) return {};
  return {.subject = read_name(at(owners.front(), "name")), .uid = read_name(at(owners.front(), "uid"))};
}

std::string last_crash(const json::Value& status) {
  const json::Value& end = at(status, "lastState", "terminated");
  const auto code = json::integer(at(end, "exitCode"));
  return code ? fmt::format("; it last ended with {}, exit code {}", json::text(at(end, "reason")), *code) : "";
}

std::string_view advice_on_claim(const json::Value& pod, std::string_view complaint) {
  if (at(pod, "metadata", "labels", key::artifact_claim).IsNull() || complaint.find("affinity") == std::string::npos)
    return {};
  return "it must run on the node that has the claim of its artifacts. To use other nodes, keep artifacts on a "
         "ReadWriteMany claim or in a bucket. ";
}

std::string advice_on_image(const json::Value& status, std::string_view reason) {
  if (reason != "ImagePullBackOff" || json::text(at(status, "name")) != helper_container::prepare) return {};
  return fmt::format(
      "the node cannot pull the helper's image, {}. On kind, run `make image` and `kind load image-archive "
      "build/jobflow-operator.tar`; elsewhere set the operator's --helper-image. ",
      json::text(at(status, "image")));
}

// The container that uploads waits for the helper in the first one. If that never starts, the pod would run for ever.
const json::Value* end_that_strands_upload(const json::Value& pod) {
  const auto containers = json::items(at(pod, "spec", "containers"));
  const auto name_of = [](const json::Value& each) { return json::text(at(each, "name")); };
  if (std::ranges::count(containers, helper_container::upload, name_of) == 0 ||
      json::text(at(pod, "spec", "restartPolicy")) != "Never")
    return nullptr;
  for (const json::Value& status : json::items(at(pod, "status", "containerStatuses"))) {
    const json::Value& end = at(status, "state", "terminated");
    if (name_of(status) == name_of(containers.front()) && json::integer(at(end, "exitCode")).value_or(0) != 0)
      return &end;
  }
  return nullptr;
}

// Where the kubelet restarts containers in place the pod never fails, so the helper's complaint is a symptom. Another
// start may get through to a bucket, but it neither brings back an input nor changes who may write to a claim.
std::optional<Symptom> with_helper_problem(Symptom symptom, const json::Value& pod) {
  if (json::text(at(pod, "spec", "restartPolicy")) == "Never") return std::nullopt;
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json::Value& status : json::items(at(pod, "status", list))) {
      const std::optional<helper::StepProblem> problem = helper_problem_in(status);
      if (!problem) continue;
      const std::string_view name = json::text(at(status, "name"));
      symptom.fatal = name == helper_container::prepare ||
                      (name == helper_container::fetch && problem->reason == helper::reason::artifact_missing);
      return with_note(std::move(symptom), problem->reason, problem->what());
    }
  }
  return std::nullopt;
}

const json::Value* first_check(const json::Value& workload, std::initializer_list<std::string_view> states) {
  for (const json::Value& check : json::items(at(workload, "status", "admissionChecks"))) {
    if (std::ranges::count(states, json::text(at(check, "state"))) > 0) return &check;
  }
  return nullptr;
}

std::string words_of_check(const json::Value& check) {
  return fmt::format("admission check {} is {}: {}", json::text(at(check, "name")), json::text(at(check, "state")),
                     json::text(at(check, "message")));
}

// Empty if it was done by hand.
std::string why_kueue_deactivated(const json::Value& workload) {
  if (const json::Value* check = first_check(workload, {"Rejected"})) return words_of_check(*check);
  if (const json::Value* target = true_condition(workload, "DeactivationTarget")) return std::string(words_of(*target));
  const json::Value* evicted = true_condition(workload, "Evicted");
  const bool by_kueue = evicted != nullptr && json::text(at(*evicted, "reason")).starts_with("DeactivatedDueTo");
  return by_kueue ? std::string(words_of(*evicted)) : "";
}

}  // namespace

std::string job_uid_of(const model::JobKind& kind, const json::Value& pod) {
  // A JobSet's pods belong to its child Jobs, and those of a described kind may belong to anything.
  if (kind == model::JobKind::JobSet) return read_name(at(pod, "metadata", "labels", "jobset.sigs.k8s.io/jobset-uid"));
  if (kind == model::JobKind::Pod) return read_name(at(pod, "metadata", "uid"));
  return kind->is_built_in ? owner_of(pod).uid : "";
}

Symptom job_of_pod(const model::JobKind& kind, const json::Value& pod) {
  const json::Value& labels = at(pod, "metadata", "labels");
  return {.subject = read_name(at(labels, kind->pod_job_label)),
          .uid = job_uid_of(kind, pod),
          .pod = read_name(at(pod, "metadata", "name"))};
}

std::optional<Symptom> read_pod_symptom(const model::JobKind& kind, const json::Value& pod) {
  const std::string_view phase = json::text(at(pod, "status", "phase"));
  if (phase == "Succeeded" || phase == "Failed" || !at(pod, "metadata", "deletionTimestamp").IsNull())
    return std::nullopt;
  Symptom symptom = job_of_pod(kind, pod);
  symptom.time = read_time(at(pod, "metadata", "creationTimestamp")).value_or(model::Time());
  if (const json::Value& scheduled = condition(pod, "PodScheduled"); is_false(scheduled))
    return with_note(
        symptom, "Unschedulable",
        fmt::format("Pod {}: {}{}", symptom.pod, advice_on_claim(pod, words_of(scheduled)), words_of(scheduled)));
  if (const json::Value* end = end_that_strands_upload(pod);
      end != nullptr && json::text(at(*end, "reason")) == "StartError") {
    symptom.fatal = true;
    return with_note(symptom, model::failure::other,
                     fmt::format("The command of pod {} could not start: {}", symptom.pod, words_of(*end)));
  }
  if (std::optional<Symptom> problem = with_helper_problem(symptom, pod)) return problem;

  bool has_started = true_condition(pod, "PodReadyToStartContainers") != nullptr;
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const json::Value& status : json::items(at(pod, "status", list))) {
      const json::Value& waiting = at(status, "state", "waiting");
      has_started = has_started || !waiting.IsObject();
      const std::string_view reason = our_reason(container_reasons, at(waiting, "reason"));
      if (reason.empty()) continue;
      return with_note(symptom, reason,
                       fmt::format("Container {} of pod {}: {}{}{}", json::text(at(status, "name")), symptom.pod,
                                   advice_on_image(status, reason), words_of(waiting), last_crash(status)));
    }
  }
  return phase == "Running" || has_started ? std::nullopt : std::optional(symptom);
}

std::optional<Symptom> read_disruption(const model::JobKind& kind, const json::Value& pod) {
  const json::Value* target = true_condition(pod, "DisruptionTarget");
  // Kueue suspends a Job that it preempts, but has to delete a bare pod.
  if (target == nullptr && kind == model::JobKind::Pod) target = true_condition(pod, "TerminationTarget");
  if (target == nullptr) return std::nullopt;
  Symptom symptom = job_of_pod(kind, pod);
  symptom.time = read_time(at(*target, "lastTransitionTime")).value_or(model::Time());
  return with_note(symptom, model::failure::disrupted,
                   fmt::format("Pod {} was disrupted: {}", symptom.pod, note_from("", *target).message));
}

std::optional<Symptom> read_event_symptom(const json::Value& event) {
  const std::string_view reason = our_reason(event_reasons, at(event, "reason"));
  if (reason.empty()) return std::nullopt;
  Symptom symptom{.subject = read_name(at(event, "involvedObject", "name")),
                  .uid = read_name(at(event, "involvedObject", "uid"))};
  for (const json::Value* time : {&at(event, "metadata", "creationTimestamp"), &at(event, "lastTimestamp"),
                                  &at(event, "series", "lastObservedTime")})
    symptom.time = std::max(symptom.time, read_time(*time).value_or(model::Time()));
  return with_note(std::move(symptom), reason, words_of(event));
}

std::optional<Symptom> read_workload_symptom(const json::Value& workload) {
  Symptom symptom = owner_of(workload);
  const std::string_view name = json::text(at(workload, "metadata", "name"));
  if (at(workload, "spec", "active").IsFalse()) {
    const std::string cause = why_kueue_deactivated(workload);
    symptom.fatal = !cause.empty();
    return with_note(
        symptom, model::failure::deactivated,
        symptom.fatal ? fmt::format("Kueue has deactivated Workload {}: {}", name, cause)
                      : fmt::format("Workload {} was deactivated by hand; set its spec.active to true to go on", name));
  }
  const json::Value& quota = condition(workload, "QuotaReserved");
  const json::Value* check = first_check(workload, {"Pending", "Retry"});
  if (true_condition(workload, "Finished") != nullptr || (!is_false(quota) && check == nullptr)) return std::nullopt;
  return with_note(symptom, model::waiting::suspended,
                   fmt::format("Kueue has not admitted Workload {} from the queue {}: {}", name,
                               json::text(at(workload, "spec", "queueName")),
                               is_false(quota) ? std::string(words_of(quota)) : words_of_check(*check)));
}

std::optional<Symptom> read_pod_group_symptom(const json::Value& pod_group) {
  // The condition stays true once the group has been placed.
  const std::string_view phase = json::text(at(pod_group, "status", "phase"));
  const json::Value* unschedulable = true_condition(pod_group, "Unschedulable");
  if (unschedulable == nullptr || phase == "Running" || phase == "Completed") return std::nullopt;
  return with_note(owner_of(pod_group), "Unschedulable",
                   fmt::format("Its PodGroup is {} in the queue {}: {}", phase.empty() ? "Pending" : phase,
                               json::text(at(pod_group, "spec", "queue")), words_of(*unschedulable)));
}

}  // namespace jobflow::jobs
