// A record tells the truth, and takes nothing back without cause.
#include "simulation/breach.hpp"
#include "simulation/oracle/outcomes.hpp"
#include "simulation/oracle/rules.hpp"
#include "simulation/oracle/staleness.hpp"

namespace jobflow::simulation {
namespace {

using model::Progress;

bool is_possible(const Ledger& ledger, const Attempt& attempt, Progress progress, Generation generation) {
  switch (progress) {
    case Progress::Succeeded:
      return may_succeed(ledger, attempt);
    case Progress::Failed:
      return may_be_judged(ledger, attempt, Verdict::Final);
    case Progress::Backoff:
      return may_be_judged(ledger, attempt, Verdict::Retried) ||
             may_be_judged(ledger, attempt, Verdict::RetriedUncounted);
    case Progress::Unjudged:
      return failure_time(attempt).has_value();
    case Progress::Cancelled:
      return may_be_cancelled(ledger, attempt, generation) ||
             (attempt.late && may_have_been_skipped(ledger, attempt, generation));
    default:
      return true;
  }
}

void check_truth(const Ledger& ledger, const model::StepRecord& step, Generation generation) {
  if (step.run == 0) return;
  const Attempt* attempt = ledger.find(step.name, step.attempt);
  require(attempt != nullptr && attempt->claim.run == step.run, "attempt {} of {} is recorded, and never ran",
          step.attempt, step.name);
  require(is_possible(ledger, *attempt, step.progress, generation), "the recorded result of {} is untrue", step.name);
}

void check_nothing_is_lost(const model::StepRecord& before, const model::StepRecord& now) {
  require(now.attempt >= before.attempt, "the record of {} goes back to attempt {}", now.name, now.attempt);
  const bool settled = before.progress == Progress::Succeeded || before.progress == Progress::Failed;
  require(!settled || now.run != before.run || now.progress == before.progress, "the result of {} changes", now.name);
}

// The latest attempt that the record knows of belongs to the present run, unless an edit has dropped that.
void check_run_is_kept(const Ledger& ledger, const model::StepRecord& step, Generation generation) {
  const Attempt* attempt = ledger.find(step.name, step.attempt);
  const model::StepRecord* before = ledger.recorded(step.name);
  const bool was_dropped = before != nullptr && before->attempt == step.attempt && before->run == 0;
  if (attempt == nullptr || step.run != 0 || was_dropped) return;
  // Its step was rightly skipped while it seemed to have no job, and others may have started because of that.
  if (attempt->late && !attempt->recorded_time && may_have_been_skipped(ledger, *attempt, generation)) return;
  require(may_be_replaced(ledger, *attempt, generation), "the run of {} is dropped without cause", step.name);
}

}  // namespace

void check_record(const Ledger& ledger, const model::Record& record) {
  const auto& before = ledger.stored.record;
  require(!before || before->generation <= record.generation, "the record goes back to an older generation");
  require(record.generation == 0 || ledger.spec(record.generation).valid(), "the record follows an invalid spec");
  if (ledger.blurred) return;
  for (const model::StepRecord& step : record.steps) {
    check_truth(ledger, step, record.generation);
    check_run_is_kept(ledger, step, record.generation);
    if (const model::StepRecord* earlier = ledger.recorded(step.name)) check_nothing_is_lost(*earlier, step);
  }
}

}  // namespace jobflow::simulation
