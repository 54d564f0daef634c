// Records what the jobs have done.
#include <fmt/core.h>

#include "plan/observe/attempts.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

constexpr std::size_t max_history = 8;

void note_phase(model::StepRecord& step, const model::Job& job, model::Time now) {
  if (job.volcano_phase.empty()) return;
  if (!step.history.empty() && step.history.back().volcano_phase == job.volcano_phase) return;
  if (step.history.size() == max_history) step.history.erase(step.history.begin());
  step.history.push_back({job.volcano_phase, job.changed.value_or(now)});
}

void follow_live_job(Pass& pass, model::StepRecord& step, const model::Job& job) {
  note_phase(step, job, pass.in.now);
  if (job.phase == model::JobPhase::Succeeded) {
    step.progress = model::Progress::Succeeded;
  } else if (job.phase == model::JobPhase::Failed) {
    step.progress = model::Progress::Unjudged;
    step.note = job.note;
  } else if (job.presence == model::Presence::Gone) {
    step.progress = model::Progress::Unjudged;
    step.note = {std::string(model::failure::job_deleted), fmt::format("Job {} was deleted before it ended", job.name)};
  } else {
    return;
  }
  step.completion_time = job.ended() ? job.changed.value_or(pass.in.now) : pass.in.now;
  pass.record.touch(step);
  // The flow itself may have been deleted, and its cache be behind. A write that succeeds rules that out.
  if (!job.ended()) pass.record.barrier = pass.record.revision;
}

void index_job(Pass& pass, model::StepIndex index, const model::Job& job) {
  const model::StepRecord& step = pass.record.steps[index];
  StepJobs& jobs = pass.jobs[index];
  const bool creating = job.presence == model::Presence::Creating;
  const bool exists = job.presence != model::Presence::Gone;
  jobs.any = jobs.any || exists;
  jobs.live = jobs.live || (exists && !job.ended());
  jobs.creating = jobs.creating || creating;
  if (creating || job.attempt != step.attempt || job.name != step.job) return;
  // A create that seemed lost can land beside a job of another kind, which an edit has since made under its name.
  if (jobs.latest == nullptr || (job.started && job.started->definition == step.definition)) jobs.latest = &job;
}

// Returns the jobs that are not in the record yet.
std::vector<const model::Job*> index_known_jobs(Pass& pass) {
  std::vector<const model::Job*> unrecorded;
  pass.jobs.assign(pass.record.steps.size(), {});
  for (const model::Job& job : pass.in.jobs) {
    const auto index = pass.record.find(job.key);
    if (index) index_job(pass, *index, job);
    const bool recorded = index && job.attempt <= pass.record.steps[*index].attempt;
    if (!recorded && job.presence != model::Presence::Creating) unrecorded.push_back(&job);
  }
  return unrecorded;
}

}  // namespace

void index_jobs(Pass& pass) {
  index_known_jobs(pass);
}

void observe(Pass& pass) {
  model::Record& record = pass.record;
  const std::vector<const model::Job*> unrecorded = index_known_jobs(pass);
  record_new_jobs(record, pass.in.flow, unrecorded);
  // Only their steps have changed, and a second walk over all jobs would cost a large flow a sixth of its time.
  pass.jobs.resize(record.steps.size());
  for (const model::Job* job : unrecorded) pass.jobs[*record.find(job->key)].latest = nullptr;
  for (const model::Job* job : unrecorded) index_job(pass, *record.find(job->key), *job);

  // Until a spec has been valid, the status shows the steps that have jobs.
  if (record.generation == 0) record.present = static_cast<model::StepIndex>(record.steps.size());

  for (model::StepIndex index = 0; index < record.steps.size(); ++index) {
    model::StepRecord& step = record.steps[index];
    const model::Job* job = pass.jobs[index].latest;
    if (job == nullptr) continue;
    if (step.progress == model::Progress::Live) {
      follow_live_job(pass, step, *job);
    } else if (job->ended() && step.run != 0 && step.progress != model::Progress::Cancelled) {
      // On the stock CRD histories are stored apart from the record, so a crash can lose their ends.
      note_phase(step, *job, pass.in.now);
    }
    if (step.cancelling && job->presence == model::Presence::Gone) {
      step.cancelling = false;
      ++record.revision;
    }
  }
}

}  // namespace jobflow::plan
