#include "jobs/built_in/bare_pod.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "jobs/built_in/fields.hpp"
#include "jobs/pod_status/failure.hpp"
#include "jobs/pod_status/outputs.hpp"
#include "jobs/pod_status/pod_end.hpp"
#include "model/names.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// The reason of a Job whose only pod has failed.
constexpr std::string_view backoff_limit_exceeded = "BackoffLimitExceeded";

void fail(model::Job& job, model::Failure failure) {
  const std::optional<model::Time> time = job.changed;
  set_phase(job, model::JobPhase::Failed);
  job.changed = time;
  job.note = model::Sparse(failure.note);
  job.result = model::Sparse(model::JobResult{.failure = std::move(failure)});
}

void fail_as_disrupted(model::Job& job, const std::string& words, std::optional<std::int32_t> exit_code = {}) {
  fail(job, {{std::string(backoff_limit_exceeded), words}, {std::string(model::failure::disrupted), exit_code}});
}

void fail_as_cut_short(model::Job& job, const std::string& words) {
  const std::string reason(model::failure::disrupted);
  fail(job, {{reason, words + " before its containers had finished"}, {.cause = reason}});
}

// A pod that has ended is deleted without a grace period. One that was deleted while it ran may have lost that period
// since, but then its kubelet has reported on the generation that the deletion made.
bool was_deleted_while_running(const json::Value& pod) {
  const json::Value& metadata = at(pod, "metadata");
  const std::optional<model::Time> deleted = read_time(at(metadata, "deletionTimestamp"));
  const std::int64_t generation = json::integer(at(metadata, "generation")).value_or(0);
  return deleted && (count(at(metadata, "deletionGracePeriodSeconds")) > 0 || *deleted < finish_time(pod) ||
                     (generation > 1 && json::integer(at(pod, "status", "observedGeneration")) == generation));
}

// With the reasons that its Job would give, so that failure rules hold for both.
void read_failure(const json::Value& pod, model::Job& job) {
  const FailedPod failed = read_failed_pod(job.kind, pod).value_or(FailedPod());
  std::string reason(backoff_limit_exceeded);
  if (failed.facts.cause.empty() && !failed.reason.empty()) reason = failed.reason;
  if (failed.facts.cause != model::failure::disrupted && was_deleted_while_running(pod))
    reason = model::failure::job_deleted;
  fail(job, {{reason, failed.message}, failed.facts});
}

void read_success(const json::Value& pod, model::Job& job) {
  const PodEnd end = read_pod_end(job.kind, pod);
  if (end.evicted_before_end || was_deleted_while_running(pod)) return fail_as_cut_short(job, end.stopped);
  // Once the finalizer is gone, the record has the outputs.
  if (job.is_held && job.has_outputs()) job.result = model::Sparse(model::JobResult{.messages = read_messages(pod)});
}

// Nothing more will be reported of a pod that no node has, or that was deleted by force.
void read_removal(const json::Value& pod, model::Job& job) {
  if (const std::optional<Symptom> disruption = read_disruption(job.kind, pod))
    return fail_as_disrupted(job, disruption->note.message);
  fail(job, {{std::string(model::failure::job_deleted), fmt::format("Pod {} was deleted before it ended", job.name)}});
}

}  // namespace

void convert_to_pod(json::Editor job) {
  json::Value job_spec;
  job_spec.Swap(job.object("spec").value());
  json::Editor pod_template = json::Editor(job_spec, job.allocator()).object("template");
  json::Editor metadata = job.set("apiVersion", "v1").set("kind", "Pod").object("metadata");
  for (const std::string_view map : {"labels", "annotations"}) {
    for (const auto& [key, value] : json::members(at(pod_template.value(), "metadata", map))) {
      if (at(metadata.value(), map, json::text(key)).IsNull()) metadata.object(map).copy(json::text(key), value);
    }
  }
  const std::string name(json::text(at(metadata.value(), "name")));
  metadata.object("labels").set(model::key::bare_pod, name);
  // Each write of the pod stores these again, and the label says the same.
  metadata.object("annotations").erase(model::key::created_by_flow);
  metadata.append("finalizers", pod_finalizer);
  job.object("spec").value().Swap(pod_template.object("spec").value());
}

void read_bare_pod(const json::Value& pod, model::Job& job) {
  job.tasks.push_back({.pods = 1});
  job.is_held = has_pod_finalizer(pod);
  const std::string_view phase = json::text(at(pod, "status", "phase"));
  if (phase == "Succeeded" || phase == "Failed") {
    set_phase(job, model::JobPhase::Succeeded);
    if (const model::Time end = finish_time(pod); end != model::Time()) job.changed = end;
    return phase == "Failed" ? read_failure(pod, job) : read_success(pod, job);
  }
  if (json::integer(at(pod, "metadata", "deletionGracePeriodSeconds")) == 0) return read_removal(pod, job);

  // As in a Job, a pod counts as running only while it is ready.
  const bool is_ready = phase == "Running" && true_condition(pod, "Ready") != nullptr;
  set_phase(job, is_ready ? model::JobPhase::Running : model::JobPhase::Pending);
  job.pods = is_ready ? model::PodReadiness::Ready : model::PodReadiness::Starting;
  if (const std::optional<Symptom> disruption = read_disruption(job.kind, pod))
    job.disruption = disruption->note.message;
  job.in_queue = !json::items(at(pod, "spec", "schedulingGates")).empty();
  if (job.in_queue) job.note = model::Sparse(suspension_note(pod));
}

void follow_bare_pod(const model::Job& before, model::Job& now) {
  if (before.ended()) {
    now.phase = before.phase;
    now.volcano_phase = before.volcano_phase;
    now.note = before.note;
    now.result = now.is_held ? before.result : model::Sparse<model::JobResult>();
  } else if (before.presence == model::Presence::Deleting && now.phase == model::JobPhase::Succeeded) {
    fail_as_cut_short(now, fmt::format("Pod {} was told to stop", now.name));
  } else if (!before.disruption.empty() && now.presence == model::Presence::Deleting) {
    // A write of the pod's status can drop the condition while the pod is being deleted.
    now.disruption = before.disruption;
    if (now.note->reason == model::failure::job_deleted)
      fail_as_disrupted(now, now.disruption, now.result->failure->pods.exit_code);
  }
}

bool has_pod_finalizer(const json::Value& object) {
  return std::ranges::count(json::items(at(object, "metadata", "finalizers")), pod_finalizer, json::text) > 0;
}

std::string release_patch(std::string_view uid) {
  json::Document patch;
  json::Editor(patch).object("metadata").set("uid", uid).append("$deleteFromPrimitiveList/finalizers", pod_finalizer);
  return json::dump(patch);
}

}  // namespace jobflow::jobs
