#include "controller/cache/job_cache.hpp"

#include "jobs/built_in/bare_pod.hpp"
#include "jobs/built_in/fields.hpp"
#include "store/fields.hpp"

namespace jobflow::controller {
namespace {

using model::Presence;

struct Owned {
  FlowKey owner;
  model::Job job;
};

std::optional<Owned> read_owned(const model::JobKind& kind, const json::Value& object) {
  const auto owner = jobs::owning_flow(object);
  if (!owner) return std::nullopt;
  return Owned{flow_key(metadata_text(object, "namespace"), owner->uid), jobs::read_job(kind, object, owner->name)};
}

// Until the Job's own status has caught up with its pod.
void keep_early_success(const model::Job& known, model::Job& seen) {
  if (known.phase != model::JobPhase::Succeeded || seen.ended() || known.kind != model::JobKind::Batch) return;
  jobs::set_phase(seen, known.phase);
  seen.changed = known.changed;
  seen.note = {};
  seen.result = known.result;
}

// Killing a job's pods can fail it, but the step then fails because the job was deleted.
void keep_phase_if_killed(const model::Job& known, model::Job& seen) {
  if (seen.presence != Presence::Deleting || seen.phase != model::JobPhase::Failed || known.ended()) return;
  seen.phase = known.phase;
  seen.volcano_phase = known.volcano_phase;
  seen.note = known.note;
  seen.changed = known.changed;
}

// The watch also reports the removal of our finalizer, which leaves a flow nothing to do.
bool is_echo_of_release(const model::Job& known, const model::Job& seen) {
  return seen.kind == model::JobKind::Pod && known.ended() && !known.is_held && !seen.is_held &&
         known.presence == Presence::Present && seen.presence == Presence::Present;
}

}  // namespace

JobCache::Watch::Watch(JobCache& cache, model::JobKind of_kind)
    : kind(std::move(of_kind)),
      own(std::make_unique<WatchSet>(cache.context_, resource_of(kind),
                                     kind == model::JobKind::Pod ? model::key::bare_pod : model::key::created_by_flow,
                                     // Every cluster serves pods, so a 404 for them comes from a proxy.
                                     kind == model::JobKind::Pod ? WatchSet::Need::Required : WatchSet::Need::Optional,
                                     cache.handler_for(kind))),
      set(*own) {}

JobCache::JobCache(const Context& context, WatchSet& flows, Listener listener)
    : context_(context), listener_(std::move(listener)) {
  for (const model::JobKind& kind : model::built_in_kinds())
    watches_[kind] =
        kind == model::JobKind::Flow ? std::make_unique<Watch>(flows) : std::make_unique<Watch>(*this, kind);
}

WatchHandler JobCache::handler_for(const model::JobKind& kind) {
  return {.changed = [this, &kind](const json::Value& object, Epoch epoch) { on_changed(kind, object, epoch); },
          .deleted = [this, &kind](const json::Value& object) { on_deleted(kind, object); },
          .listed = [this, &kind](const Listed& list) { on_listed(kind, list); },
          .refused = listener_.listed};
}

void JobCache::use_kinds(const FlowKey& owner, const std::vector<model::JobKind>& kinds) {
  for (const model::JobKind& kind : kinds) {
    std::unique_ptr<Watch>& known = watches_[kind];
    // If a JobKind is deleted, its jobs are still read by what it said last.
    const bool is_described_anew = known && kind->description && kind->description != known->kind->description;
    if (!known || is_described_anew) {
      auto fresh = std::make_unique<Watch>(*this, kind);
      if (known) fresh->users = std::move(known->users);
      known = std::move(fresh);
      forget_lists(kind);
    }
    known->users.insert(owner);
  }
  std::erase_if(watches_, [&](const auto& entry) {
    if (std::ranges::count(kinds, entry.first) == 0) entry.second->users.erase(owner);
    if (entry.first->is_built_in || !entry.second->users.empty()) return false;
    // No watch will ever say that these are gone.
    for (auto& [key, jobs] : owners_) {
      for (const model::Job& job : jobs.all()) {
        if (job.kind == entry.first && job.presence != Presence::Gone) mark_gone(key, job);
      }
    }
    return true;
  });
}

void JobCache::release_kinds(const FlowKey& owner) {
  std::vector<model::JobKind> kept;
  for (const model::Job& job : of(owner).all()) {
    const bool exists = job.presence == Presence::Present || job.presence == Presence::Deleting;
    if (exists && job.locks && !job.ended() && !job.kind->is_built_in) kept.push_back(watches_.at(job.kind)->kind);
  }
  use_kinds(owner, kept);
}

// A new watch counts its lists from the start.
void JobCache::forget_lists(const model::JobKind& kind) {
  for (model::JobTable& jobs : std::views::values(owners_)) {
    for (const model::Job& job : jobs.all()) {
      if (job.kind == kind) jobs.change(job).seen_in_list = 0;
    }
  }
}

std::vector<model::JobKind> JobCache::kinds_of(const FlowKey& owner) const {
  std::vector<model::JobKind> kinds = {model::JobKind::Batch};
  for (const auto& [kind, each] : watches_) {
    const bool is_used = kind->is_built_in ? kind != model::JobKind::Batch : each->users.contains(owner);
    if (is_used && (each->set.served() || !each->set.synced())) kinds.push_back(each->kind);
  }
  return kinds;
}

void JobCache::look_again() {
  for (const auto& each : std::views::values(watches_)) each->set.look_again();
}

std::pair<const FlowKey*, const model::Job*> JobCache::find_in(std::string_view ns, const model::JobKind& kind,
                                                               std::string_view name, std::string_view uid) const {
  const FlowKey prefix = flow_key(ns, "");
  for (auto each = owners_.lower_bound(prefix); each != owners_.end() && each->first.starts_with(prefix); ++each) {
    const model::Job* job = each->second.find(kind, name);
    if (job != nullptr && job->uid == uid) return {&each->first, job};
  }
  return {};
}

void JobCache::note_pod_success(std::string_view ns, std::string_view name, std::string_view uid) {
  const auto [owner, job] = find_in(ns, model::JobKind::Batch, name, uid);
  if (job == nullptr || job->ended() || job->presence == Presence::Gone) return;
  take_pod_success(of(*owner).change(*job));
  note_locks(*owner, *job);
  if (job->ended()) note_change(*owner, *job);
}

void JobCache::take_pod_success(model::Job& job) const {
  const PodSuccess* success = job.is_decided_by_pod && !job.ended() ? listener_.find_success(job.uid) : nullptr;
  if (success == nullptr) return;
  jobs::set_phase(job, model::JobPhase::Succeeded);
  if (success->time != model::Time()) job.changed = success->time;
  job.note = {};
  if (job.has_outputs()) job.result = model::Sparse(model::JobResult{.messages = success->messages});
}

void JobCache::note_locks(const FlowKey& owner, const model::Job& job, bool had_locks) const {
  if (job.locks || had_locks) listener_.locks_changed(owner, job);
}

void JobCache::drop_unwatched(const FlowKey& owner) {
  const auto found = owners_.find(owner);
  if (found == owners_.end()) return;
  model::JobTable& jobs = found->second;
  std::vector<const model::Job*> unwatched;
  for (const model::Job& job : jobs.all()) {
    if (job.presence == Presence::Unconfirmed) note_template(owner, job);
    if (job.presence == Presence::Gone || job.presence == Presence::Unconfirmed) unwatched.push_back(&job);
  }
  for (const model::Job* job : unwatched) {
    jobs.change(*job).presence = Presence::Gone;
    note_locks(owner, *job);
    jobs.erase(*job);
  }
  if (jobs.empty()) owners_.erase(found);
}

void JobCache::created(const FlowKey& owner, model::Job job, const json::Value& object) {
  job.uid = metadata_text(object, "uid");
  job.version = kube::version_of(object);
  job.created = store::read_time(json::at(object, "metadata", "creationTimestamp")).value_or(model::Time());
  job.presence = has_job_label(object) && watches_.contains(job.kind) && job.version > watch(job.kind).listed_version()
                     ? Presence::Present
                     : Presence::Unconfirmed;

  model::JobTable& jobs = of(owner);
  const model::Job* known = jobs.find(job.kind, job.name);
  if (known != nullptr && known->version >= job.version) return;
  // A child flow that is edited in place has started long ago, so `pendingTimeout` must not count from its creation.
  if (known != nullptr && known->uid == job.uid && job.kind == model::JobKind::Flow)
    jobs::set_phase(job, model::JobPhase::Running);
  take_pod_success(job);
  const bool had_locks = known != nullptr && known->locks;
  if (had_locks && known->uid != job.uid) mark_gone(owner, *known);
  const model::Job& cached = known != nullptr ? jobs.replace(*known, std::move(job)) : jobs.add(std::move(job));
  note_locks(owner, cached, had_locks);
  note_template(owner, cached);
}

bool JobCache::read(const FlowKey& owner, const model::JobKind& kind, const json::Value& object) {
  std::optional<Owned> found = read_owned(kind, object);
  if (!found || found->owner != owner) return false;
  const model::Job* known = of(owner).find(kind, found->job.name);
  const bool watched = known != nullptr && known->uid == found->job.uid && known->presence != Presence::Unconfirmed;
  if (watched) return true;
  if (const model::Job* job = merge(owner, std::move(found->job)))
    of(owner).change(*job).presence = Presence::Unconfirmed;
  return true;
}

void JobCache::mark_gone(const FlowKey& owner, const model::Job& job) {
  of(owner).change(job).presence = Presence::Gone;
  note_locks(owner, job);
  note_template(owner, job);
  listener_.jobs_changed(owner);
}

// Null if what is known is newer.
const model::Job* JobCache::merge(const FlowKey& owner, model::Job seen) {
  model::JobTable& jobs = of(owner);
  const model::Job* known = jobs.find(seen.kind, seen.name);
  const bool same = known != nullptr && known->uid == seen.uid;
  if (known != nullptr && (seen.version < known->version || (same && known->presence == Presence::Gone)))
    return nullptr;
  if (same) {
    (seen.kind == model::JobKind::Pod ? jobs::follow_bare_pod : keep_phase_if_killed)(*known, seen);
    keep_early_success(*known, seen);
    seen.had_watched_pods = seen.had_watched_pods || known->had_watched_pods;
    // A child flow that has been edited is another attempt, which nobody has asked to stop.
    seen.delete_requested = known->delete_requested && known->attempt == seen.attempt;
    seen.seen_in_list = std::max(seen.seen_in_list, known->seen_in_list);
  }
  take_pod_success(seen);
  const bool is_echo = same && is_echo_of_release(*known, seen);
  const bool had_locks = known != nullptr && known->locks;
  if (had_locks && !same) mark_gone(owner, *known);
  const model::Job& job = known != nullptr ? jobs.replace(*known, std::move(seen)) : jobs.add(std::move(seen));
  note_locks(owner, job, had_locks);
  if (!same) note_template(owner, job);
  if (!is_echo) note_change(owner, job);
  return &job;
}

void JobCache::note_change(const FlowKey& owner, const model::Job& job) const {
  if (!job.ended() && job.presence == Presence::Present) return listener_.job_progressed(owner);
  const bool is_item = job.started && job.started->item != model::no_item;
  if (is_item && job.phase == model::JobPhase::Succeeded && !job.locks) return listener_.item_succeeded(owner);
  listener_.jobs_changed(owner);
}

void JobCache::on_changed(const model::JobKind& kind, const json::Value& object, Epoch epoch) {
  std::optional<Owned> found = read_owned(kind, object);
  if (!found) return on_disowned(kind, object);
  found->job.seen_in_list = epoch;
  merge(found->owner, std::move(found->job));
}

void JobCache::on_deleted(const model::JobKind& kind, const json::Value& object) {
  std::optional<Owned> found = read_owned(kind, object);
  if (!found) return on_disowned(kind, object);
  const model::Job* job = merge(found->owner, std::move(found->job));
  if (job == nullptr) return;
  if (job->ended() || job->presence == Presence::Deleting) return mark_gone(found->owner, *job);
  // A job that only lost its label leaves the watch in the same way.
  of(found->owner).change(*job).presence = Presence::Unconfirmed;
  listener_.jobs_changed(found->owner);
}

void JobCache::on_disowned(const model::JobKind& kind, const json::Value& object) {
  if (kind == model::JobKind::Pod && jobs::has_pod_finalizer(object)) listener_.pod_disowned(object);
  const auto [owner, job] =
      find_in(metadata_text(object, "namespace"), kind, metadata_text(object, "name"), metadata_text(object, "uid"));
  if (job != nullptr) mark_gone(*owner, *job);
}

void JobCache::on_listed(const model::JobKind& kind, const Listed& list) {
  for (auto& [owner, jobs] : owners_) {
    for (const model::Job& job : jobs.all()) {
      if (job.kind != kind || job.presence == Presence::Gone ||
          !list.lacks(namespace_of(owner), job.seen_in_list, job.version))
        continue;
      // No read can tell anything of a kind that is no longer served.
      if (!list.served || (job.ended() && job.presence != Presence::Unconfirmed)) {
        mark_gone(owner, job);
      } else {
        model::Job& lacking = jobs.change(job);
        lacking.presence = Presence::Unconfirmed;
        lacking.seen_in_list = list.epoch;
        listener_.jobs_changed(owner);
      }
    }
  }
  listener_.listed();
}

void JobCache::note_template(const FlowKey& owner, const model::Job& job) const {
  if (!job.template_name.empty()) listener_.template_used(std::string(namespace_of(owner)), job.template_name);
}

}  // namespace jobflow::controller
