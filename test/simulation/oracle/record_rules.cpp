// A record tells the truth, and takes nothing back without cause.
#include "simulation/breach.hpp"
#include "simulation/oracle/outcomes.hpp"
#include "simulation/oracle/rules.hpp"
#include "simulation/oracle/staleness.hpp"

namespace jobflow::simulation {
namespace {

using model::NodeState;

bool is_possible(const Ledger& ledger, const Attempt& attempt, NodeState state, Generation generation) {
  switch (state) {
    case NodeState::Succeeded:
      return may_succeed(ledger, attempt);
    case NodeState::Failed:
      return may_be_judged(ledger, attempt, Verdict::Final);
    case NodeState::Skipped:
    case NodeState::Backoff:
      return may_be_judged(ledger, attempt, Verdict::Retried) ||
             may_be_judged(ledger, attempt, Verdict::RetriedUncounted);
    case NodeState::AttemptFailed:
      return failure_time(attempt).has_value();
    case NodeState::Cancelled:
      return may_be_cancelled(ledger, attempt, generation) ||
             (attempt.late && may_have_been_skipped(ledger, attempt, generation));
    default:
      return true;
  }
}

void check_truth(const Ledger& ledger, const model::NodeRecord& step, Generation generation) {
  if (step.run.number == 0) return;
  const Attempt* attempt = ledger.find(step.name, step.attempt);
  require(attempt != nullptr && attempt->claim.run == step.run.number, "attempt {} of {} is recorded, and never ran",
          step.attempt, step.name);
  require(is_possible(ledger, *attempt, step.state, generation), "the recorded result of {} is untrue", step.name);
}

void check_nothing_is_lost(const model::NodeRecord& before, const model::NodeRecord& now) {
  require(now.attempt >= before.attempt, "the record of {} goes back to attempt {}", now.name, now.attempt);
  const bool settled = before.state == NodeState::Succeeded || before.state == NodeState::Failed;
  require(!settled || now.run.number != before.run.number || now.state == before.state, "the result of {} changes",
          now.name);
}

// The latest attempt that the record knows of belongs to the present run, unless an edit has dropped that.
void check_run_is_kept(const Ledger& ledger, const model::NodeRecord& step, Generation generation) {
  const Attempt* attempt = ledger.find(step.name, step.attempt);
  const model::NodeRecord* before = ledger.recorded(step.name);
  const bool was_dropped = before != nullptr && before->attempt == step.attempt && before->run.number == 0;
  if (attempt == nullptr || step.run.number != 0 || was_dropped) return;
  // Its step was rightly skipped while it seemed to have no job, and others may have started because of that.
  const bool was_unknown = attempt->late || attempt->requested <= ledger.late_version_seen;
  if (was_unknown && !attempt->recorded_time && may_have_been_skipped(ledger, *attempt, generation)) return;
  require(may_be_replaced(ledger, *attempt, generation), "the run of {} is dropped without cause", step.name);
}

}  // namespace

void check_record(const Ledger& ledger, const model::Record& record) {
  const auto& before = ledger.stored.record;
  require(!before || before->flow().generation <= record.flow().generation,
          "the record goes back to an older generation");
  require(record.flow().generation == 0 || ledger.spec(record.flow().generation).valid(),
          "the record follows an invalid spec");
  for (const model::NodeRecord& step : record.nodes()) {
    if (ledger.is_exempt(step.name)) continue;
    check_truth(ledger, step, record.flow().generation);
    check_run_is_kept(ledger, step, record.flow().generation);
    if (const model::NodeRecord* earlier = ledger.recorded(step.name)) check_nothing_is_lost(*earlier, step);
  }
}

}  // namespace jobflow::simulation
