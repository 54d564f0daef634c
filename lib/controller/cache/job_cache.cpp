#include "controller/cache/job_cache.hpp"

#include "store/record_fields.hpp"

namespace jobflow::controller {
namespace {

using model::Presence;

std::string_view metadata_text(const json::Value& object, std::string_view field) {
  return json::text(json::at(object, "metadata", field));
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

FlowJobs& JobCache::of(const std::string& owner, std::string_view ns) {
  FlowJobs& jobs = owners_[owner];
  if (jobs.ns.empty()) jobs.ns = ns;
  return jobs;
}

FlowJobs* JobCache::find(const std::string& owner) {
  const auto found = owners_.find(owner);
  return found == owners_.end() ? nullptr : &found->second;
}

model::Job* JobCache::find(const std::string& owner, model::JobKind kind, std::string_view name) {
  FlowJobs* jobs = find(owner);
  return jobs == nullptr ? nullptr : jobs->find(kind, name);
}

void JobCache::drop_unwatched(const std::string& owner) {
  FlowJobs* jobs = find(owner);
  if (jobs == nullptr) return;
  jobs->erase_if([&](const model::Job& job) {
    if (job.presence == Presence::Unconfirmed) note_template(owner, job);
    return job.presence == Presence::Gone || job.presence == Presence::Unconfirmed;
  });
  if (jobs->all().empty()) owners_.erase(owner);
}

void JobCache::created(const std::string& owner, model::Job& job, const json::Value& object) {
  job.uid = metadata_text(object, "uid");
  job.version = kube::version_of(object);
  job.created = store::read_time(json::at(object, "metadata", "creationTimestamp")).value_or(model::Time());
  const bool labelled = json::at(object, "metadata", "labels", model::key::created_by_flow).IsString();
  job.presence = labelled && job.version > watch(job.kind).listed_version() ? Presence::Present : Presence::Unconfirmed;
  note_template(owner, job);
}

bool JobCache::read(const std::string& owner, model::JobKind kind, const json::Value& object) {
  const auto found = jobs::owning_flow(object);
  if (!found || found->uid != owner) return false;
  model::Job seen = jobs::read_job(kind, object, found->name);
  const model::Job* known = find(owner, kind, seen.name);
  const bool watched = known != nullptr && known->uid == seen.uid && known->presence != Presence::Unconfirmed;
  if (watched) return true;
  if (model::Job* job = merge(owner, metadata_text(object, "namespace"), std::move(seen))) {
    job->presence = Presence::Unconfirmed;
  }
  return true;
}

void JobCache::mark_gone(const std::string& owner, model::Job& job) {
  job.presence = Presence::Gone;
  note_template(owner, job);
  listener_.jobs_changed(owner);
}

// Null if what is known is newer.
model::Job* JobCache::merge(const std::string& owner, std::string_view ns, model::Job seen) {
  FlowJobs& jobs = of(owner, ns);
  // An owner reference counts only inside the owner's namespace.
  if (jobs.ns != ns) return nullptr;
  model::Job* known = jobs.find(seen.kind, seen.name);
  const bool same = known != nullptr && known->uid == seen.uid;
  if (known != nullptr && (seen.version < known->version || (same && known->presence == Presence::Gone)))
    return nullptr;
  if (same) keep_phase_if_killed(*known, seen);
  model::Job& job = known != nullptr ? (*known = std::move(seen)) : jobs.add(std::move(seen));
  if (!same) note_template(owner, job);
  const bool progressed = known != nullptr && !job.ended() && job.presence == Presence::Present;
  (progressed ? listener_.job_progressed : listener_.jobs_changed)(owner);
  return &job;
}

void JobCache::on_changed(model::JobKind kind, const json::Value& object, Epoch epoch) {
  const auto owner = jobs::owning_flow(object);
  if (!owner) return on_disowned(kind, object);
  const model::Job* job =
      merge(owner->uid, metadata_text(object, "namespace"), jobs::read_job(kind, object, owner->name));
  if (job != nullptr) owners_.at(owner->uid).tracking(*job).seen = epoch;
}

void JobCache::on_deleted(model::JobKind kind, const json::Value& object) {
  const auto owner = jobs::owning_flow(object);
  if (!owner) return on_disowned(kind, object);
  model::Job* job = merge(owner->uid, metadata_text(object, "namespace"), jobs::read_job(kind, object, owner->name));
  if (job == nullptr) return;
  if (job->ended() || job->presence == Presence::Deleting) return mark_gone(owner->uid, *job);
  // A job that only lost its label leaves the watch in the same way.
  job->presence = Presence::Unconfirmed;
  owners_.at(owner->uid).tracking(*job).next_read = {};
}

void JobCache::on_disowned(model::JobKind kind, const json::Value& object) {
  for (auto& [owner, jobs] : owners_) {
    if (jobs.ns != metadata_text(object, "namespace")) continue;
    model::Job* job = jobs.find(kind, metadata_text(object, "name"));
    if (job != nullptr && job->uid == metadata_text(object, "uid")) return mark_gone(owner, *job);
  }
}

void JobCache::on_listed(model::JobKind kind, const Listed& list) {
  for (auto& [owner, jobs] : owners_) {
    for (model::Job& job : jobs.all()) {
      const bool watched = job.presence == Presence::Present || job.presence == Presence::Deleting;
      if (job.kind != kind || !watched || !list.lacks(jobs.ns, jobs.tracking(job).seen, job.version)) continue;
      if (job.ended()) {
        mark_gone(owner, job);
      } else {
        job.presence = Presence::Unconfirmed;
        listener_.jobs_changed(owner);
      }
    }
  }
  listener_.listed();
}

void JobCache::note_template(const std::string& owner, const model::Job& job) const {
  if (!job.template_name.empty()) listener_.template_used(owners_.at(owner).ns, job.template_name);
}

}  // namespace jobflow::controller
