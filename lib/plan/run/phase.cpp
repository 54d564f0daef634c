// The phase of the flow as a whole.
#include "plan/pass.hpp"
#include "plan/run/halt.hpp"

namespace jobflow::plan {
namespace {

struct Survey {
  bool unfinished = false;
  bool unfinished_past_halt = false;
  bool begun = false;  // some job has run
  bool occupied = false;
};

Survey survey(const Pass& pass) {
  Survey found;
  for (model::StepIndex index = 0; index < pass.record.steps.size(); ++index) {
    const model::StepRecord& step = pass.record.steps[index];
    const model::Job* job = pass.jobs[index].latest;
    found.occupied = found.occupied || pass.occupied(index);
    found.begun = found.begun || (step.run != 0 && step.progress != model::Progress::Live) ||
                  (job != nullptr && job->phase == model::JobPhase::Running);
    if (index >= pass.record.present || step.finished()) continue;
    found.unfinished = true;
    found.unfinished_past_halt = found.unfinished_past_halt || outlasts_halt(pass, index);
  }
  return found;
}

model::Phase phase_of(const Survey& found, model::Skip halt, model::Phase before) {
  if (halt == model::Skip::Failure ? !found.unfinished_past_halt : halt == model::Skip::None && !found.unfinished) {
    return model::Phase::Failed;
  }
  if (halt == model::Skip::Success && !found.unfinished && (!found.occupied || before == model::Phase::Succeed)) {
    return model::Phase::Succeed;
  }
  return found.begun || before != model::Phase::Pending ? model::Phase::Running : model::Phase::Pending;
}

void set_while(model::Record& record, std::optional<model::Time>& since, bool holds, model::Time now) {
  if (since.has_value() == holds) return;
  since = holds ? std::optional(now) : std::nullopt;
  ++record.revision;
}

}  // namespace

void update_phase(Pass& pass, model::Skip halt) {
  model::Record& record = pass.record;
  const Survey found = survey(pass);
  const model::Phase phase = phase_of(found, halt, record.phase);
  if (phase != record.phase) {
    record.phase = phase;
    record.completion_time.reset();
    record.idle_since.reset();
    ++record.revision;
  }
  const bool ended = phase == model::Phase::Succeed || phase == model::Phase::Failed;
  set_while(record, record.start_time, record.start_time || !pass.spec().suspend, pass.in.now);
  set_while(record, record.completion_time, ended, pass.in.now);
  set_while(record, record.idle_since, ended && !found.occupied, pass.in.now);
}

}  // namespace jobflow::plan
