#include "simulation/world/pods/job_controller.hpp"

#include "simulation/world/patches.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view tracking_finalizer = "batch.kubernetes.io/job-tracking";

}  // namespace

JobController::JobController(Stage& stage, Store& store) : stage_(stage), store_(store) {
  store.listen([this](const Event& event) { notice(event); });
}

void JobController::notice(const Event& event) {
  const ObjectPtr& object = event.object;
  if (object->kind == Kind::BatchJob) {
    sync_later(tracked_.try_emplace(object->uid, Tracked{object}).first->second);
  } else if (const auto found = tracked_.find(object->owner_uid); found != tracked_.end()) {
    found->second.pod = object;
    sync_later(found->second);
  }
}

void JobController::release_counts() {
  held_ = false;
  for (auto& [uid, tracked] : tracked_) sync_later(tracked);
}

void JobController::sync_later(Tracked& tracked) {
  if (tracked.count == Count::Done || std::exchange(tracked.is_due, true)) return;
  agenda_.after(stage_.dice.up_to(pace_), [this, &tracked] {
    tracked.is_due = false;
    sync(tracked);
  });
}

void JobController::sync(Tracked& tracked) {
  const ObjectPtr job = store_.refresh(*tracked.job);
  if (!job || job->deleting) return release(tracked);
  if (!tracked.pod) return create_pod(*job);
  const Object& pod = *tracked.pod;
  if (pod.has_stopped()) return count(tracked, job);
  store_.update(job, [&](json::Editor body) {
    json::Editor status = body.object("status").set("active", pod.deleting ? 0 : 1);
    status.set("ready", pod.phase == "Running" && !pod.deleting ? 1 : 0).set("terminating", pod.deleting ? 1 : 0);
    status.object("uncountedTerminatedPods");
  });
}

void JobController::create_pod(const Object& job) {
  json::Document pod = json::parse(json::dump(at(json::parse(job.text), "spec", "template")));
  json::Editor(pod).object("status").set("phase", "Pending");
  json::Editor metadata = json::Editor(pod).object("metadata");
  metadata.set("name", fmt::format("{}-{}", job.name, store_.version())).append("finalizers", tracking_finalizer);
  metadata.append_object("ownerReferences")
      .set("kind", "Job")
      .set("name", job.name)
      .set("uid", job.uid)
      .set_flag("controller", true);
  metadata.object("labels").set("batch.kubernetes.io/job-name", job.name);
  store_.create(Kind::Pod, std::move(pod));
}

void JobController::count(Tracked& tracked, const ObjectPtr& job) {
  if (held_ || tracked.count == Count::Done) return;
  tracked.count = static_cast<Count>(static_cast<int>(tracked.count) + 1);
  if (tracked.count == Count::Released) return release(tracked);
  const bool succeeded = tracked.pod->phase == "Succeeded";
  const std::string_view outcome = succeeded ? "succeeded" : "failed";
  store_.update(job, [&](json::Editor body) {
    json::Editor status = body.erase("status").object("status");
    if (tracked.count == Count::Noted) {
      status.object("uncountedTerminatedPods").append(outcome, tracked.pod->uid);
      return;
    }
    status.set(outcome, 1)
        .append_object("conditions")
        .set("type", succeeded ? "Complete" : "Failed")
        .set("status", "True")
        .set("reason", succeeded ? "CompletionsReached" : "BackoffLimitExceeded")
        .set("lastTransitionTime", store_.timestamp());
  });
  stage_.trace("cluster", "{} {} its pod as {} @{}", job->name, tracked.count == Count::Done ? "counts" : "notes",
               outcome, store_.version());
}

void JobController::release(const Tracked& tracked) {
  const ObjectPtr pod = tracked.pod ? store_.refresh(*tracked.pod) : nullptr;
  if (!pod) return;
  store_.update(pod,
                [](json::Editor body) { remove_from_list(body.object("metadata"), "finalizers", tracking_finalizer); });
}

}  // namespace jobflow::simulation
