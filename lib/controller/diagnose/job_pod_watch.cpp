#include "controller/diagnose/job_pod_watch.hpp"

#include <fmt/core.h>

#include <utility>
#include "jobs/pod_status/outputs.hpp"

namespace jobflow::controller {
namespace {

using Phase = jobs::PodEnd::Phase;

// docs/reference/limits.md states this.
constexpr std::size_t max_remembered_jobs = 10'000;
constexpr std::hash<std::string> hash_of;

// Call before `job` is put into `known`. Makes room for it, if it is new, by forgetting the oldest.
template <class Known, class Key>
void make_room(const Key& job, Known& known, std::deque<Key>& oldest_first) {
  if (!known.contains(job)) oldest_first.push_back(job);
  if (oldest_first.size() > max_remembered_jobs) {
    known.erase(oldest_first.front());
    oldest_first.pop_front();
  }
}

}  // namespace

JobPodWatch::JobPodWatch(const Context& context, JobCache& jobs)
    : context_(context),
      jobs_(jobs),
      started_(context.loop.now()),
      watch_(context, kube::pods, fmt::format("{},{}", model::key::step, model::JobKind::Batch->pod_job_label),
             WatchSet::Need::Required,
             {.changed = [this](const json::Value& pod, Epoch epoch) { on_changed(pod, epoch, false); },
              .deleted = [this](const json::Value& pod) { on_changed(pod, 0, true); },
              .listed = [this](const Listed& list) { on_listed(list); }},
             "status.phase!=Pending") {}

// An evicted pod that went while the watch was broken may have exited with 0, so it is taken to have done that.
void JobPodWatch::on_listed(const Listed& list) {
  std::erase_if(succeeded_, [&](const auto& entry) { return list.lacks(entry.second.ns, entry.second.seen, 0); });
  std::erase_if(running_, [&](const auto& entry) {
    const auto& [key, pod] = entry;
    if (!list.lacks(pod.ns, pod.seen, 0)) return false;
    if (pod.evicted && pod.awaits_count) stops_of(key.first).evicted_and_counted = stops_of(key.first).evicted;
    return true;
  });
}

void JobPodWatch::on_changed(const json::Value& pod, Epoch epoch, bool deleted) {
  jobs::PodEnd end = jobs::read_pod_end(pod);
  const PodKey key{end.job_uid, metadata_text(pod, "uid")};
  const auto before = running_.extract(key);
  // A write of the pod's status can drop the condition while the pod is being deleted.
  if (before && before.mapped().evicted && !end.evicted && !end.stopped.empty()) {
    end.evicted = true;
    end.stopped = stops_of(end.job_uid).evicted;
  }
  // Its Job gave up on it while it ran, and so makes nothing of its exit code.
  const bool was_written_off = before && !before.mapped().awaits_count;
  if (!deleted && (end.phase == Phase::Running || was_written_off))
    running_[key] = {end.awaits_count, end.evicted, std::string(metadata_text(pod, "namespace")), epoch};
  if (end.evicted && end.phase == Phase::Running) stops_of(end.job_uid).evicted = end.stopped;
  if (end.phase != Phase::Succeeded) return;
  note_shown(end.job_uid);
  succeeded_.erase(end.job_uid);
  if (!deleted && end.stopped.empty()) note_success(pod, end, epoch);
  if (end.stopped.empty() || was_written_off) return;
  // A drain also evicts pods that have finished. Where the watch has not shown the order, the pod's own times must.
  const bool has_just_ended = before && end.awaits_count;
  if (!has_just_ended && !end.evicted_before_end) return;
  Stops& stops = stops_of(end.job_uid);
  (end.evicted ? stops.evicted_and_counted : stops.deleted_and_counted) = end.stopped;
}

// Where another pod of the Job was stopped or still runs, the Job's own verdict is awaited.
void JobPodWatch::note_success(const json::Value& pod, const jobs::PodEnd& end, Epoch epoch) {
  if (!end.awaits_count || stops_.contains(end.job_uid) ||
      any_running(end.job_uid, [](const Running&) { return true; }))
    return;
  const std::string ns(metadata_text(pod, "namespace"));
  succeeded_[end.job_uid] = {{jobs::finish_time(pod), jobs::read_messages(pod)}, ns, epoch};
  jobs_.note_pod_success(
      ns, json::text(json::at(json::at(pod, "metadata", "labels"), model::JobKind::Batch->pod_job_label)), end.job_uid);
}

const PodSuccess* JobPodWatch::success_of(const std::string& job_uid) const {
  const auto found = succeeded_.find(job_uid);
  return found == succeeded_.end() ? nullptr : &found->second.success;
}

JobPodWatch::Stops& JobPodWatch::stops_of(const std::string& job_uid) {
  make_room(job_uid, stops_, oldest_first_);
  return stops_[job_uid];
}

void JobPodWatch::note_shown(const std::string& job_uid) {
  const std::size_t hash = hash_of(job_uid);
  make_room(hash, shown_, shown_in_order_);
  shown_.insert(hash);
}

// A Job succeeds only once it has counted all its pods. A JobSet can succeed while some of its Jobs still run.
bool JobPodWatch::is_behind(const model::Job& job) const {
  if (is_starting()) return true;
  // A short pod can run and end while the watch is silent.
  if (job.had_watched_pods && watch_.synced() && !shown_.contains(hash_of(job.uid))) return true;
  return !job.may_succeed_early && any_running(job.uid, &Running::awaits_count);
}

bool JobPodWatch::has_open_eviction(const model::Job& job) const {
  return any_running(job.uid, [](const Running& pod) { return pod.evicted && pod.awaits_count; });
}

bool JobPodWatch::any_running(const std::string& job_uid, const std::function<bool(const Running&)>& matches) const {
  for (auto pod = running_.lower_bound({job_uid, ""}); pod != running_.end() && pod->first.first == job_uid; ++pod) {
    if (matches(pod->second)) return true;
  }
  return false;
}

std::optional<std::string> JobPodWatch::cut_short(const model::Job& job) const {
  const auto found = stops_.find(job.uid);
  if (found == stops_.end()) return std::nullopt;
  // A job that succeeds early, or restarts, deletes running pods itself.
  const bool deletes_own_pods = job.may_succeed_early || job.restarts > 0;
  const Stops& stops = found->second;
  const std::string& words =
      deletes_own_pods || !stops.evicted_and_counted.empty() ? stops.evicted_and_counted : stops.deleted_and_counted;
  if (words.empty()) return std::nullopt;
  return words + ". The job has succeeded, but that pod may not have finished its work";
}

std::optional<std::string> JobPodWatch::eviction(const model::Job& job) const {
  const auto found = stops_.find(job.uid);
  return found == stops_.end() || found->second.evicted.empty() ? std::nullopt : std::optional(found->second.evicted);
}

}  // namespace jobflow::controller
