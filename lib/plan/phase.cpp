// The phase of the flow as a whole.
#include "plan/halt.hpp"
#include "plan/pass.hpp"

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
  for (api::StepIndex index = 0; index < pass.record.steps.size(); ++index) {
    const api::StepRecord& step = pass.record.steps[index];
    const api::Job* job = pass.jobs[index].latest;
    found.occupied = found.occupied || pass.occupied(index);
    found.begun = found.begun || (step.run != 0 && step.progress != api::Progress::Live) ||
                  (job != nullptr && job->phase == api::JobPhase::Running);
    if (index >= pass.record.present || step.finished()) continue;
    found.unfinished = true;
    found.unfinished_past_halt = found.unfinished_past_halt || outlasts_halt(pass, index);
  }
  return found;
}

api::Phase phase_of(const Survey& found, api::Skip halt, api::Phase before) {
  if (halt == api::Skip::Failure ? !found.unfinished_past_halt : halt == api::Skip::None && !found.unfinished) {
    return api::Phase::Failed;
  }
  if (halt == api::Skip::Success && !found.unfinished && (!found.occupied || before == api::Phase::Succeed)) {
    return api::Phase::Succeed;
  }
  return found.begun || before != api::Phase::Pending ? api::Phase::Running : api::Phase::Pending;
}

void set_while(api::Record& record, std::optional<api::Time>& since, bool holds, api::Time now) {
  if (since.has_value() == holds) return;
  since = holds ? std::optional(now) : std::nullopt;
  ++record.revision;
}

}  // namespace

void update_phase(Pass& pass, api::Skip halt) {
  api::Record& record = pass.record;
  const Survey found = survey(pass);
  const api::Phase phase = phase_of(found, halt, record.phase);
  if (phase != record.phase) {
    record.phase = phase;
    record.completion_time.reset();
    record.idle_since.reset();
    ++record.revision;
  }
  const bool ended = phase == api::Phase::Succeed || phase == api::Phase::Failed;
  set_while(record, record.start_time, record.start_time || !pass.spec().suspend, pass.in.now);
  set_while(record, record.completion_time, ended, pass.in.now);
  set_while(record, record.idle_since, ended && !found.occupied, pass.in.now);
}

}  // namespace jobflow::plan
