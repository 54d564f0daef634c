#include "plan/observe/attempts.hpp"

#include <algorithm>

#include "plan/edit/runs.hpp"

namespace jobflow::plan {
namespace {

model::StepIndex find_or_add(model::Record& record, const std::string& name) {
  const auto found = record.find(model::step_key(name));
  return found ? *found : record.add(name);
}

std::vector<model::RunRef> resolve(model::Record& record, SpecLookup& spec, const model::AttemptRecord& attempt) {
  std::vector<model::RunRef> after;
  for (const auto& [key, run] : attempt.after) {
    if (const auto known = record.find(key)) {
      after.push_back({*known, run});
    } else if (const model::Step* step = spec.find(key)) {
      after.push_back({record.add(step->name), run});
    }
  }
  std::ranges::sort(after);
  after.erase(std::unique(after.begin(), after.end()), after.end());
  return after;
}

model::StepRecord& record_attempt(model::Record& record, SpecLookup& spec, model::StepIndex index,
                                  const model::AttemptRecord& attempt, std::string job) {
  std::vector<model::RunRef> after = resolve(record, spec, attempt);
  model::StepRecord& step = record.steps[index];
  // A create can land after its step was skipped, its run given up or its `rerun` raised. Others may have started on
  // the strength of that.
  const bool given_up = step.skip != model::Skip::None || (attempt.run != step.run && attempt.run <= step.attempt) ||
                        attempt.rerun < step.rerun;
  const bool follows_newer_edit = attempt.generation > record.generation;
  if (given_up && !follows_newer_edit) {
    if (step.progress == model::Progress::Live) supersede_run(record, step);
    if (step.progress == model::Progress::Backoff && step.skip != model::Skip::None)
      step.progress = model::Progress::Cancelled;
    step.cancelling = true;
  } else {
    if (attempt.run != step.run) {
      supersede_run(record, step);
      step.run = attempt.run;
      step.after = std::move(after);
    }
    record.recheck =
        record.recheck || step.outdated || attempt.generation < record.generation ||
        std::ranges::any_of(step.after, [&](model::RunRef run) { return record.steps[run.step].outdated; });
    step.progress = model::Progress::Live;
    step.skip = model::Skip::None;
    step.cancelling = false;
    step.definition = attempt.definition;
    step.retries = std::max(step.retries, attempt.retries);
    step.rerun = std::max(step.rerun, attempt.rerun);
    step.note = {};
    step.history.clear();
    record.completion_time.reset();
    // The edit that added the step is still to be applied, and must not take it for one that was removed.
    if (follows_newer_edit && record.generation != 0 && index >= record.present) step.reopened = true;
  }
  // The job may have come and ended unseen, in a flow that the record shows as ended before and after.
  record.idle_since.reset();
  step.attempt = attempt.attempt;
  step.job = std::move(job);
  step.block.reset();
  record.touch(step);
  return step;
}

}  // namespace

model::StepRecord& record_adopted(model::Record& record, SpecLookup& spec, const std::string& step, std::string job) {
  model::AttemptRecord attempt{.generation = record.generation};
  if (const model::Step* today = spec.find(model::step_key(step))) {
    attempt.rerun = today->rerun;
    attempt.definition = today->definition;
    for (const std::string& name : today->depends_on.targets) {
      const model::StepKey key = model::step_key(name);
      const auto target = record.find(key);
      attempt.after.push_back({key, target ? present_run(record, *target).run : 1});
    }
  }
  return record_attempt(record, spec, find_or_add(record, step), attempt, std::move(job));
}

void record_new_jobs(model::Record& record, const model::Flow& flow, std::vector<const model::Job*> unrecorded) {
  for (const model::Job* job : unrecorded) find_or_add(record, job->step);
  std::ranges::sort(unrecorded, {},
                    [](const model::Job* job) { return std::tie(job->attempt, job->created, job->name); });

  SpecLookup spec(flow.spec);
  for (const model::Job* job : unrecorded) {
    const model::StepIndex index = *record.find(job->key);
    if (job->attempt <= record.steps[index].attempt) continue;
    model::StepRecord& step = job->started ? record_attempt(record, spec, index, *job->started, job->name)
                                           : record_adopted(record, spec, job->step, job->name);
    if (step.progress == model::Progress::Live && !step.start_time) step.start_time = job->created;
  }
}

}  // namespace jobflow::plan
