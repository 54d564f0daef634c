#include "simulation/world/cluster.hpp"

#include <set>
#include <utility>

#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

void write_running(json::Editor status, Kind kind, const std::string& time) {
  if (kind == Kind::VolcanoJob) {
    status.object("state").set("phase", "Running").set("lastTransitionTime", time);
    status.object("taskStatusCount").object("main").object("phase").set("Running", 1);
  } else if (kind == Kind::JobSet) {
    status.append_object("replicatedJobsStatus").set("name", "main").set("ready", 1);
  } else {
    status.set("active", 1).set("ready", 1);
  }
}

void write_end(json::Editor status, Kind kind, std::string_view failure, const std::string& time) {
  status.value().SetObject();
  if (kind == Kind::VolcanoJob) {
    const std::string_view failed = failure == "Terminated" ? failure : "Failed";
    status.object("state").set("phase", failure.empty() ? "Completed" : failed).set("lastTransitionTime", time);
  } else {
    const std::string_view complete = kind == Kind::JobSet ? "Completed" : "Complete";
    status.append_object("conditions")
        .set("type", failure.empty() ? complete : "Failed")
        .set("status", "True")
        .set("reason", failure)
        .set("lastTransitionTime", time);
  }
}

void write_pod_labels(json::Editor labels, const Object& job) {
  if (job.kind == Kind::VolcanoJob) {
    labels.set("volcano.sh/job-name", job.name).set("volcano.sh/task-spec", "main");
  } else if (job.kind == Kind::JobSet) {
    labels.set("jobset.sigs.k8s.io/jobset-name", job.name).set("jobset.sigs.k8s.io/replicatedjob-name", "main");
    labels.set("jobset.sigs.k8s.io/jobset-uid", job.uid);
  } else {
    labels.set("batch.kubernetes.io/job-name", job.name);
  }
}

}  // namespace

Cluster::Cluster(Stage& stage, Store& store)
    : stage_(stage),
      dice_(stage.dice),
      store_(store),
      agenda_(stage.loop),
      job_pace_(dice_.one_of<Duration>({200ms, 3s, 15s})),
      collector_pace_(dice_.one_of<Duration>({50ms, 5s})),
      failure_percent_(dice_.one_of({0, 15, 40})) {
  store.listen([this](const Event& event) { notice(event); });
}

void Cluster::notice(const Event& event) {
  const auto& [type, object] = event;
  if (type != Event::Type::Modified || object->deleting) collect_later();
  if (object->kind == Kind::Pod)
    lives_[object->owner_uid].pod_runs = type != Event::Type::Deleted && object->phase == "Running";
  if (!runs_jobs_ || !is_job(object->kind) || object->owner_uid.empty()) return;
  if (type == Event::Type::Added) advance_later(object);
  if ((object->deleting || type == Event::Type::Deleted) && !life(*object).ended)
    life(*object).deleted_while_running = true;
  if (type == Event::Type::Deleted) {
    life(*object).gone = stage_.now();
    stage_.trace("cluster", "{} is gone @{}", object->name, object->version);
  }
}

void Cluster::release_jobs() {
  held_ = false;
  for (const ObjectPtr& job : std::exchange(held_jobs_, {})) advance_later(job);
}

void Cluster::advance_later(const ObjectPtr& job) {
  agenda_.after(dice_.up_to(job_pace_), [this, job] {
    if (held_) return held_jobs_.push_back(job);
    if (life(*job).alive()) advance(store_.refresh(*job));
  });
}

void Cluster::advance(const ObjectPtr& job) {
  Life& facts = life(*job);
  if (facts.listened || dice_.percent(10)) return end_job(job, draw_outcome(job->kind));
  if (facts.ran) {
    facts.listened = true;
    stage_.trace("cluster", "{} listens", job->name);
  } else if (!job->deleting) {
    facts.ran = true;
    facts.running_since = stage_.now();
    store_.update(job, [&](json::Editor body) { write_running(body.object("status"), job->kind, store_.timestamp()); });
    stage_.trace("cluster", "{} runs @{}", job->name, store_.version());
    start_pod(job);
  }
  advance_later(job);
}

void Cluster::start_pod(const ObjectPtr& job) {
  const std::string ip = fmt::format("10.0.{}.{}", lives_by_ip_.size() / 256, lives_by_ip_.size() % 256);
  lives_by_ip_[ip] = &life(*job);
  json::Document pod;
  json::Editor metadata = json::Editor(pod).object("metadata");
  metadata.set("name", "pod-of-" + job->uid);
  metadata.append_object("ownerReferences").set("name", job->name).set("uid", job->uid).set_flag("controller", true);
  write_pod_labels(metadata.object("labels"), *job);
  json::Editor(pod).object("spec").append_object("containers").set("name", "main");
  json::Editor(pod).object("status").set("phase", "Running").set("podIP", ip);
  store_.create(Kind::Pod, std::move(pod));
}

std::string_view Cluster::draw_outcome(Kind kind) {
  if (!dice_.percent(failure_percent_)) return "";
  if (kind == Kind::JobSet || dice_.percent(50)) return "JobFailed";
  return kind == Kind::VolcanoJob ? "Terminated" : "DeadlineExceeded";
}

void Cluster::end_job(const ObjectPtr& job, std::string_view failure) {
  life(*job).ended = stage_.now();
  life(*job).failure = failure;
  store_.update(job,
                [&](json::Editor body) { write_end(body.object("status"), job->kind, failure, store_.timestamp()); });
  stage_.trace("cluster", "{} {}{} @{}", job->name, failure.empty() ? "succeeds" : "fails: ", failure,
               store_.version());
  // Only a batch/v1 Job waits for its pods before it says that it has ended.
  const bool gives_output = failure.empty() && job->text.find("JOBFLOW_OUTPUTS") != std::string::npos;
  if (job->kind == Kind::BatchJob || gives_output || dice_.percent(50)) return stop_pod(job, failure.empty());
  agenda_.after(dice_.up_to(15s), [this, job] { stop_pod(job, false); });
}

void Cluster::stop_pod(const ObjectPtr& job, bool succeeded) {
  const ObjectPtr pod = store_.find(Kind::Pod, "pod-of-" + job->uid);
  if (!pod) return;
  life(*job).gave_output = succeeded;
  store_.update(pod, [&](json::Editor body) {
    json::Editor status = body.object("status").set("phase", succeeded ? "Succeeded" : "Failed");
    json::Editor end =
        status.append_object("containerStatuses").set("name", "main").object("state").object("terminated");
    end.set("message", fmt::format("{}={}\n{}={}\n", output_name, job->uid, echo_name, input_of(job->text, echo_name)));
  });
  stage_.trace("cluster", "the pod of {} stops", job->name);
}

Pending Cluster::check(const net::Endpoint& endpoint, std::function<void(std::string failure)> done) {
  const Life& target = *lives_by_ip_.at(endpoint.ip);
  const bool accepts = target.listened && target.alive();
  return stage_.loop.after(dice_.rarely_up_to(2s),
                           [accepts, done = std::move(done)] { done(accepts ? "" : "connection refused"); });
}

void Cluster::collect_later() {
  if (std::exchange(collecting_, true)) return;
  agenda_.after(is_crowded() ? 2s : dice_.rarely_up_to(collector_pace_), [this] { collect(); });
}

// Takes one step, and comes back for the next. In a crowd that would take too long, so there it takes all it can.
void Cluster::collect() {
  collecting_ = false;
  std::map<std::string, ObjectPtr> by_uid;
  std::set<std::string> owners;
  for (const Kind kind : {Kind::Schedule, Kind::ArtifactStore, Kind::Claim, Kind::Flow, Kind::BatchJob,
                          Kind::VolcanoJob, Kind::JobSet, Kind::Pod}) {
    for (const auto& [name, object] : store_.objects(kind)) {
      by_uid[object->uid] = object;
      owners.insert(object->owner_uid);
    }
  }
  std::vector<ObjectPtr> garbage;
  for (const auto& [uid, object] : by_uid) {
    const auto owner = by_uid.find(object->owner_uid);
    const bool unwanted = !object->owner_uid.empty() && (owner == by_uid.end() || owner->second->deleting);
    // A pod that is being deleted waits for its kubelet and its finalizers.
    if (object->deleting ? object->kind != Kind::Pod && !owners.contains(uid) : unwanted) garbage.push_back(object);
  }
  if (garbage.empty()) return;
  if (!is_crowded()) garbage = {dice_.pick(garbage)};
  for (const ObjectPtr& object : garbage) {
    store_.remove(object, owners.contains(object->uid) && by_uid.contains(object->owner_uid));
  }
}

}  // namespace jobflow::simulation
