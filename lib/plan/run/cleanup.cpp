// Decides what is deleted. Nothing is, until the stored record says why.
#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

bool is_due(const Pass& pass, model::Time time) {
  if (time > pass.in.now) pass.wake_at(time);
  return time <= pass.in.now;
}

bool has_expired(const Pass& pass, const model::Job& job, const model::StepRecord& step) {
  if (!job.ttl) return false;
  return is_due(pass, job.changed.value_or(step.completion_time.value_or(job.created)) + *job.ttl);
}

void consider_job(Pass& pass, const model::Job& job, bool retained) {
  const model::StepIndex index = *pass.record.find(job.key);
  const model::StepRecord& step = pass.record.steps[index];
  const bool latest = pass.jobs[index].latest == &job;
  const bool stored = step.changed_at <= pass.in.stored;
  const bool cancelled = latest && step.cancelling;
  if (cancelled || (!job.ended() && (!latest || step.progress != model::Progress::Live))) {
    if (pass.spec().suspend) return;
    if (stored) pass.out.deletions.push_back({&job, cancelled ? Deletion::Kind::Cancel : Deletion::Kind::Stray});
    pass.out.awaits_save = pass.out.awaits_save || !stored;
  } else if (job.ended() && stored && (!retained || has_expired(pass, job, step))) {
    pass.out.deletions.push_back({&job, Deletion::Kind::CleanUp});
  }
}

}  // namespace

void clean_up(Pass& pass) {
  const model::Record& record = pass.record;
  const bool all_stored = record.revision <= pass.in.stored;
  const bool retained = !pass.spec().delete_jobs || record.phase != model::Phase::Succeed || !all_stored;
  for (const model::Job& job : pass.in.jobs) {
    if (job.presence != model::Presence::Present && job.presence != model::Presence::Unconfirmed) continue;
    consider_job(pass, job, retained);
  }
  const auto& ttl = pass.spec().ttl;
  pass.out.delete_flow = ttl && record.idle_since && is_due(pass, *record.idle_since + *ttl) && all_stored;
}

}  // namespace jobflow::plan
