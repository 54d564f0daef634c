#include "controller/probe/pod_cache.hpp"

#include "jobs/pod_status/symptoms.hpp"
#include "model/words.hpp"

namespace jobflow::controller {
namespace {

using json::at;

std::string label(const json::Value& object, std::string_view key) {
  return std::string(json::text(at(object, "metadata", "labels", key)));
}

// Anyone can give a pod a job's label, and a probe must reach only the job's own pods.
std::optional<std::string> controlling_job(const model::JobKind& kind, const json::Value& object) {
  for (const json::Value& owner : json::items(at(object, "metadata", "ownerReferences"))) {
    if (!json::is_true(at(owner, "controller"))) continue;
    const bool is_direct = kind == model::JobKind::Batch || kind == model::JobKind::Volcano;
    return is_direct ? std::string(json::text(at(owner, "uid"))) : jobs::job_uid_of(kind, object);
  }
  return std::nullopt;
}

}  // namespace

PodCache::PodCache(const Context& context, const model::JobKind& kind, const std::string& ns)
    : context_(context),
      kind_(kind),
      reflector_(context.api, context.loop, {kube::pods, ns, kind->pod_job_label},
                 {.listing = [this] { by_job_.clear(); },
                  .changed = [this](const json::Value& object) { on_changed(object); },
                  .deleted = [this](const json::Value& object) { on_deleted(object); }}) {}

const Pods& PodCache::of(const std::string& job, const std::string& owner) {
  static const Pods none;
  waiting_[job] = owner;
  const auto found = by_job_.find(job);
  return found == by_job_.end() ? none : found->second;
}

void PodCache::on_changed(const json::Value& object) {
  auto job_uid = controlling_job(kind_, object);
  if (!job_uid) return on_deleted(object);
  const std::string job = label(object, kind_->pod_job_label);
  const json::Value& metadata = at(object, "metadata");
  const auto phase =
      model::value_for<model::PodPhase>(json::text(at(object, "status", "phase")), model::pod_phase_words);
  by_job_[job][std::string(json::text(at(metadata, "name")))] = {
      .uid = std::string(json::text(at(metadata, "uid"))),
      .job_uid = std::move(*job_uid),
      .task = label(object, kind_->pod_task_label),
      .ip = std::string(json::text(at(object, "status", "podIP"))),
      .phase = at(metadata, "deletionTimestamp").IsNull() ? phase : std::nullopt};
  notify(job);
}

void PodCache::on_deleted(const json::Value& object) {
  const std::string job = label(object, kind_->pod_job_label);
  const auto found = by_job_.find(job);
  if (found == by_job_.end()) return;
  found->second.erase(std::string(json::text(at(object, "metadata", "name"))));
  if (found->second.empty()) by_job_.erase(found);
  notify(job);
}

void PodCache::notify(const std::string& job) {
  if (const auto waiter = waiting_.extract(job)) context_.wake(waiter.mapped());
}

}  // namespace jobflow::controller
