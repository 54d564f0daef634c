// Records what the jobs have done.
#include <fmt/core.h>

#include "plan/attempts.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

constexpr std::size_t max_history = 8;

void note_phase(api::StepRecord& step, const api::Job& job, api::Time now) {
  if (job.volcano_phase.empty()) return;
  if (!step.history.empty() && step.history.back().volcano_phase == job.volcano_phase) return;
  if (step.history.size() == max_history) step.history.erase(step.history.begin());
  step.history.push_back({job.volcano_phase, job.changed.value_or(now)});
}

void follow_live_job(Pass& pass, api::StepRecord& step, const api::Job& job) {
  note_phase(step, job, pass.in.now);
  if (job.phase == api::JobPhase::Succeeded) {
    step.progress = api::Progress::Succeeded;
  } else if (job.phase == api::JobPhase::Failed) {
    step.progress = api::Progress::Unjudged;
    step.note = job.note;
  } else if (job.presence == api::Presence::Gone) {
    step.progress = api::Progress::Unjudged;
    step.note = {std::string(api::failure::job_deleted), fmt::format("Job {} was deleted before it ended", job.name)};
  } else {
    return;
  }
  step.completion_time = job.ended() ? job.changed.value_or(pass.in.now) : pass.in.now;
  pass.record.touch(step);
  // The flow itself may have been deleted, and its cache be behind. A write that succeeds rules that out.
  if (!job.ended()) pass.record.barrier = pass.record.revision;
}

void index_job(Pass& pass, api::StepIndex index, const api::Job& job) {
  const api::StepRecord& step = pass.record.steps[index];
  StepJobs& jobs = pass.jobs[index];
  const bool creating = job.presence == api::Presence::Creating;
  const bool exists = job.presence != api::Presence::Gone;
  jobs.any = jobs.any || exists;
  jobs.live = jobs.live || (exists && !job.ended());
  jobs.creating = jobs.creating || creating;
  if (creating || job.attempt != step.attempt || job.name != step.job) return;
  // A create that seemed lost can land beside a job of another kind, which an edit has since made under its name.
  if (jobs.latest == nullptr || (job.started && job.started->definition == step.definition)) jobs.latest = &job;
}

// Returns the jobs that are not in the record yet.
std::vector<const api::Job*> index_known_jobs(Pass& pass) {
  std::vector<const api::Job*> unrecorded;
  pass.jobs.assign(pass.record.steps.size(), {});
  for (const api::Job& job : pass.in.jobs) {
    const auto index = pass.record.find(job.key);
    if (index) index_job(pass, *index, job);
    const bool recorded = index && job.attempt <= pass.record.steps[*index].attempt;
    if (!recorded && job.presence != api::Presence::Creating) unrecorded.push_back(&job);
  }
  return unrecorded;
}

}  // namespace

void index_jobs(Pass& pass) {
  index_known_jobs(pass);
}

void observe(Pass& pass) {
  api::Record& record = pass.record;
  const std::vector<const api::Job*> unrecorded = index_known_jobs(pass);
  record_new_jobs(record, pass.in.flow, unrecorded);
  // Only their steps have changed, and a second walk over all jobs would cost a large flow a sixth of its time.
  pass.jobs.resize(record.steps.size());
  for (const api::Job* job : unrecorded) pass.jobs[*record.find(job->key)].latest = nullptr;
  for (const api::Job* job : unrecorded) index_job(pass, *record.find(job->key), *job);

  // Until a spec has been valid, the status shows the steps that have jobs.
  if (record.generation == 0) record.present = static_cast<api::StepIndex>(record.steps.size());

  for (api::StepIndex index = 0; index < record.steps.size(); ++index) {
    api::StepRecord& step = record.steps[index];
    const api::Job* job = pass.jobs[index].latest;
    if (job == nullptr) continue;
    if (step.progress == api::Progress::Live) {
      follow_live_job(pass, step, *job);
    } else if (job->ended() && step.run != 0 && step.progress != api::Progress::Cancelled) {
      // On the stock CRD histories are stored apart from the record, so a crash can lose their ends.
      note_phase(step, *job, pass.in.now);
    }
    if (step.cancelling && job->presence == api::Presence::Gone) {
      step.cancelling = false;
      ++record.revision;
    }
  }
}

}  // namespace jobflow::plan
