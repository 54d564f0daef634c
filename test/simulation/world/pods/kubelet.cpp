#include "simulation/world/pods/kubelet.hpp"

#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

constexpr int exit_code_of_sigterm = 143;

}  // namespace

Kubelet::Kubelet(Stage& stage, Store& store, Program& program) : stage_(stage), store_(store), program_(program) {
  store.listen([this](const Event& event) { notice(event); });
}

const Run* Kubelet::run_of(const std::string& job_uid) const {
  const auto found = runs_.find(job_uid);
  return found == runs_.end() ? nullptr : &found->second;
}

void Kubelet::notice(const Event& event) {
  const auto& [type, pod] = event;
  if (pod->kind != Kind::Pod) return;
  const std::string& job_uid = pod->labels.contains("batch.kubernetes.io/job-name") ? pod->owner_uid : pod->uid;
  Run& run = runs_.try_emplace(job_uid, Run{pod, job_uid, stage_.now()}).first->second;
  if (type == Event::Type::Added) return advance_later(run);
  if ((!pod->deleting && type != Event::Type::Deleted) || run.end != Run::End::None) return;
  if (!run.has_started) run.end = Run::End::CutShort;
  agenda_.after(dice_.rarely_up_to(25s), [this, &run] { stop(run); });
}

void Kubelet::release_pods() {
  held_ = false;
  for (Run* run : std::exchange(held_runs_, {})) advance_later(*run);
}

void Kubelet::advance_later(Run& run) {
  agenda_.after(dice_.up_to(run.has_started ? pace_ : pace_ / 4), [this, &run] {
    if (run.end != Run::End::None || store_.refresh(*run.pod)->deleting) return;
    if (!run.has_started) return start(run);
    if (held_) return held_runs_.push_back(&run);
    if (program_.fails(run)) return end(run, Run::End::Failed, 1);
    end(run, Run::End::Finished, 0);
  });
}

void Kubelet::start(Run& run) {
  run.has_started = true;
  store_.update(store_.refresh(*run.pod), [&](json::Editor body) {
    json::Editor status = body.object("status");
    status.set("phase", "Running").set("hostIP", "10.1.0.1").set("observedGeneration", 1);
    status.append_object("conditions").set("type", "Ready").set("status", "True");
  });
  stage_.trace("kubelet", "{} runs @{}", run.pod->name, store_.version());
  program_.started(run);
  advance_later(run);
}

void Kubelet::stop(Run& run) {
  const ObjectPtr pod = store_.refresh(*run.pod);
  if (!pod || pod->has_stopped()) return;
  if (!run.has_started) {
    store_.update(pod, [](json::Editor body) { body.object("status").set("phase", "Failed"); });
    return;
  }
  end(run, Run::End::CutShort, dice_.one_of({0, exit_code_of_sigterm}));
  agenda_.after(dice_.rarely_up_to(2s), [this, pod] {
    if (const ObjectPtr left = store_.refresh(*pod)) store_.remove(left);
  });
}

void Kubelet::end(Run& run, Run::End how, int exit_code) {
  run.end = how;
  run.ended = stage_.now();
  const ObjectPtr pod = store_.refresh(*run.pod);
  store_.update(pod, [&](json::Editor body) {
    json::Editor status = body.object("status").set("phase", exit_code == 0 ? "Succeeded" : "Failed");
    status.set("observedGeneration", pod->generation)
        .append_object("containerStatuses")
        .set("name", "main")
        .object("state")
        .object("terminated")
        .set("exitCode", exit_code)
        .set("finishedAt", store_.timestamp())
        .set("message", fmt::format("{}={}\n", output_name, run.job_uid));
  });
  stage_.trace("kubelet", "{} {} with {} @{}", pod->name, how == Run::End::CutShort ? "is cut short" : "ends",
               exit_code, store_.version());
  program_.ended(run);
}

void Kubelet::evict(const ObjectPtr& pod) {
  store_.remove(store_.update(pod, [&](json::Editor body) {
    body.object("status")
        .append_object("conditions")
        .set("type", "DisruptionTarget")
        .set("status", "True")
        .set("reason", "EvictionByEvictionAPI")
        .set("lastTransitionTime", store_.timestamp());
  }));
}

}  // namespace jobflow::simulation
