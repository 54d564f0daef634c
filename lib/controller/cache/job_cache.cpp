#include "controller/cache/job_cache.hpp"

#include "store/fields.hpp"

namespace jobflow::controller {
namespace {

using model::Presence;

struct Owned {
  FlowKey owner;
  model::Job job;
};

std::optional<Owned> read_owned(model::JobKind kind, const json::Value& object) {
  const auto owner = jobs::owning_flow(object);
  if (!owner) return std::nullopt;
  return Owned{flow_key(metadata_text(object, "namespace"), owner->uid), jobs::read_job(kind, object, owner->name)};
}

// Killing a job's pods can fail it, but the step then fails because the job was deleted.
void keep_phase_if_killed(const model::Job& known, model::Job& seen) {
  if (seen.presence != Presence::Deleting || seen.phase != model::JobPhase::Failed || known.ended()) return;
  seen.phase = known.phase;
  seen.volcano_phase = known.volcano_phase;
  seen.note = known.note;
  seen.changed = known.changed;
}

}  // namespace

JobCache::JobCache(const Context& context, Listener listener) : listener_(std::move(listener)) {
  for (const model::JobKind kind : jobs::all_kinds) {
    watches_.at(static_cast<std::size_t>(kind)) = std::make_unique<WatchSet>(
        context, resource_of(kind), model::key::created_by_flow, WatchSet::Need::Optional,
        WatchHandler{
            .changed = [this, kind](const json::Value& object, Epoch epoch) { on_changed(kind, object, epoch); },
            .deleted = [this, kind](const json::Value& object) { on_deleted(kind, object); },
            .listed = [this, kind](const Listed& list) { on_listed(kind, list); }});
  }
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
  for (const model::Job* job : unwatched) jobs.erase(*job);
  if (jobs.empty()) owners_.erase(found);
}

void JobCache::created(const FlowKey& owner, model::Job job, const json::Value& object) {
  job.uid = metadata_text(object, "uid");
  job.version = kube::version_of(object);
  job.created = store::read_time(json::at(object, "metadata", "creationTimestamp")).value_or(model::Time());
  const bool labelled = json::at(object, "metadata", "labels", model::key::created_by_flow).IsString();
  job.presence = labelled && job.version > watch(job.kind).listed_version() ? Presence::Present : Presence::Unconfirmed;

  model::JobTable& jobs = of(owner);
  const model::Job* known = jobs.find(job.kind, job.name);
  if (known != nullptr && known->version >= job.version) return;
  const model::Job& cached = known != nullptr ? jobs.replace(*known, std::move(job)) : jobs.add(std::move(job));
  note_template(owner, cached);
}

bool JobCache::read(const FlowKey& owner, model::JobKind kind, const json::Value& object) {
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
    keep_phase_if_killed(*known, seen);
    seen.delete_requested = known->delete_requested;
    seen.seen_in_list = std::max(seen.seen_in_list, known->seen_in_list);
  }
  const model::Job& job = known != nullptr ? jobs.replace(*known, std::move(seen)) : jobs.add(std::move(seen));
  if (!same) note_template(owner, job);
  const bool progressed = !job.ended() && job.presence == Presence::Present;
  (progressed ? listener_.job_progressed : listener_.jobs_changed)(owner);
  return &job;
}

void JobCache::on_changed(model::JobKind kind, const json::Value& object, Epoch epoch) {
  std::optional<Owned> found = read_owned(kind, object);
  if (!found) return on_disowned(kind, object);
  found->job.seen_in_list = epoch;
  merge(found->owner, std::move(found->job));
}

void JobCache::on_deleted(model::JobKind kind, const json::Value& object) {
  std::optional<Owned> found = read_owned(kind, object);
  if (!found) return on_disowned(kind, object);
  const model::Job* job = merge(found->owner, std::move(found->job));
  if (job == nullptr) return;
  if (job->ended() || job->presence == Presence::Deleting) return mark_gone(found->owner, *job);
  // A job that only lost its label leaves the watch in the same way.
  of(found->owner).change(*job).presence = Presence::Unconfirmed;
  listener_.jobs_changed(found->owner);
}

void JobCache::on_disowned(model::JobKind kind, const json::Value& object) {
  const FlowKey in_namespace = flow_key(metadata_text(object, "namespace"), "");
  for (auto each = owners_.lower_bound(in_namespace); each != owners_.end() && each->first.starts_with(in_namespace);
       ++each) {
    const model::Job* job = each->second.find(kind, metadata_text(object, "name"));
    if (job != nullptr && job->uid == metadata_text(object, "uid")) return mark_gone(each->first, *job);
  }
}

void JobCache::on_listed(model::JobKind kind, const Listed& list) {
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
