#include "jobs/pod_status/pod_end.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "jobs/built_in/fields.hpp"
#include "jobs/jobs.hpp"
#include "jobs/pod_status/symptoms.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

constexpr std::string_view tracking_finalizer = "batch.kubernetes.io/job-tracking";

}  // namespace

// A sidecar stands among the init containers, and is always stopped from outside.
model::Time finish_time(const json::Value& pod) {
  model::Time last;
  for (const json::Value& status : json::items(at(pod, "status", "containerStatuses")))
    last = std::max(last, read_time(at(status, "state", "terminated", "finishedAt")).value_or(model::Time()));
  return last;
}

PodEnd read_pod_end(const json::Value& pod) {
  const bool of_job_set = !at(at(pod, "metadata", "labels"), model::JobKind::JobSet->pod_job_label).IsNull();
  return read_pod_end(of_job_set ? model::JobKind::JobSet : model::JobKind::Batch, pod);
}

PodEnd read_pod_end(const model::JobKind& kind, const json::Value& pod) {
  const json::Value& metadata = at(pod, "metadata");
  const Symptom owner = job_of_pod(kind, pod);
  PodEnd end{
      .job_uid = owner.uid,
      .awaits_count = std::ranges::count(json::items(at(metadata, "finalizers")), tracking_finalizer, json::text) > 0};
  const std::string_view phase = json::text(at(pod, "status", "phase"));
  if (phase == "Succeeded") end.phase = PodEnd::Phase::Succeeded;
  if (phase == "Failed") end.phase = PodEnd::Phase::Failed;
  if (const std::optional<Symptom> disruption = read_disruption(kind, pod)) {
    end.stopped = disruption->note.message;
    end.evicted = true;
    end.evicted_before_end = disruption->time <= finish_time(pod);
  } else if (!at(metadata, "deletionTimestamp").IsNull()) {
    end.stopped = fmt::format("Pod {} was deleted", owner.pod);
  }
  return end;
}

}  // namespace jobflow::jobs
