// Decides which steps are skipped, cancelled and started.
#include "plan/edit/runs.hpp"
#include "plan/pass.hpp"
#include "plan/run/halt.hpp"

namespace jobflow::plan {
namespace {

// Skips and cancels until nothing more follows, and leaves Hold::Starting on each step whose condition holds.
model::Skip settle(Pass& pass) {
  pass.out.holds.assign(pass.record.present, Hold::None);
  for (model::Skip halt = find_halt(pass);;) {
    const model::Revision before = pass.record.revision;
    for (const model::StepIndex index : pass.graph().order) {
      model::StepRecord& step = pass.record.steps[index];
      if (step.reopened && (halt == model::Skip::None || step.finished())) step.reopened = false;
      if (step.finished() || pass.jobs[index].creating) continue;
      if (step.progress == model::Progress::Live) {
        if (halt_cancels(pass, index, halt)) cancel(pass, index, halt);
        continue;
      }
      const Readiness ready = readiness(pass, index);
      const model::Skip cause = skip_cause(pass, index, ready, halt);
      pass.out.holds[index] = ready.state == Readiness::State::Holds ? Hold::Starting : Hold::Targets;
      if (cause == model::Skip::None) continue;
      skip(pass, index, ready, cause);
      pass.out.holds[index] = Hold::None;
    }
    if (halt != model::Skip::None || pass.record.revision == before) return halt;
    halt = find_halt(pass);
    if (halt == model::Skip::None) return halt;
  }
}

void cancel_removed(Pass& pass) {
  if (pass.spec().suspend) return;
  for (model::StepRecord& step : std::span(pass.record.steps).subspan(pass.record.present)) {
    if (step.progress == model::Progress::Live) supersede_run(pass.record, step);
  }
}

// A suspended flow deletes no job to cancel it, so one that ends by itself would hold up its step and the flow's end.
void release_ended_jobs(Pass& pass) {
  if (!pass.spec().suspend) return;
  for (model::StepIndex index = 0; index < pass.record.steps.size(); ++index) {
    model::StepRecord& step = pass.record.steps[index];
    const model::Job* job = pass.jobs[index].latest;
    if (!step.cancelling || job == nullptr || !job->ended() || job->presence == model::Presence::Deleting) continue;
    step.cancelling = false;
    pass.record.touch(step);
  }
}

model::AttemptRecord next_attempt(const Pass& pass, model::StepIndex index) {
  const model::StepRecord& step = pass.record.steps[index];
  model::AttemptRecord attempt{.attempt = step.attempt + 1,
                               .run = step.run != 0 ? step.run : step.attempt + 1,
                               .retries = step.retries,
                               .generation = pass.record.generation,
                               .rerun = step.rerun,
                               .definition = pass.spec().steps[index].definition};
  for (const model::RunRef run : step.run != 0 ? step.after : satisfying_runs(pass, index)) {
    attempt.after.push_back({pass.record.steps[run.step].key, run.run});
  }
  return attempt;
}

class Starter {
 public:
  explicit Starter(Pass& pass) : pass_(pass) {
    if (!pass.spec().parallelism) return;
    for (model::StepIndex index = 0; index < pass.record.steps.size(); ++index)
      occupied_ += pass.occupied(index) ? 1 : 0;
  }

  // What holds the step back whatever its targets do.
  std::optional<Hold> own_hold(model::StepIndex index) const {
    const model::StepRecord& step = pass_.record.steps[index];
    if (pass_.occupied(index)) return Hold::PreviousJob;
    if (pass_.spec().suspend) return Hold::Suspended;
    if (step.progress == model::Progress::Backoff && waits_until(step.retry_at)) return Hold::Backoff;
    return std::nullopt;
  }

  // For a step whose condition holds.
  Hold consider(model::StepIndex index) {
    const model::StepRecord& step = pass_.record.steps[index];
    if (const auto hold = own_hold(index)) return *hold;
    if (step.block && waits_until(step.block->retry_at)) return Hold::Starting;
    const auto& limit = pass_.spec().parallelism;
    if (limit && occupied_ >= *limit && !overlaps_target(pass_.spec().steps[index].depends_on))
      return Hold::Parallelism;
    ++occupied_;

    // A job's annotation can restore its own attempt, but not why the last one ended or what an edit did to others.
    const model::Revision needed = std::max(pass_.record.barrier, step.attempt != 0 ? step.changed_at : 0);
    if (needed > pass_.in.stored) {
      pass_.out.awaits_save = true;
    } else if (pass_.out.starts.size() < pass_.in.start_budget) {
      pass_.out.starts.push_back({index, next_attempt(pass_, index)});
    } else {
      pass_.out.more_starts = true;
    }
    return Hold::Starting;
  }

 private:
  bool waits_until(model::Time time) const {
    if (time <= pass_.in.now) return false;
    pass_.wake_at(time);
    return true;
  }

  Pass& pass_;
  std::size_t occupied_ = 0;
};

}  // namespace

model::Skip schedule(Pass& pass) {
  cancel_removed(pass);
  release_ended_jobs(pass);
  const model::Skip halt = settle(pass);
  Starter starter(pass);
  for (model::StepIndex index = 0; index < pass.record.present; ++index) {
    Hold& hold = pass.out.holds[index];
    if (hold == Hold::Starting) hold = starter.consider(index);
    // A new process has to probe afresh, and the status must not change meanwhile.
    if (hold == Hold::Targets && pass.spec().steps[index].depends_on.probe)
      hold = starter.own_hold(index).value_or(hold);
    if (pass.jobs[index].creating) hold = Hold::Starting;
    // A block outlasts a wait for a slot, or steps that take turns at being refused would never be shown as blocked.
    std::optional<model::Block>& block = pass.record.steps[index].block;
    if (block && hold != Hold::Starting && hold != Hold::Parallelism) block.reset();
  }
  return halt;
}

}  // namespace jobflow::plan
