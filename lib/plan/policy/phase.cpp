#include "plan/policy/phase.hpp"

#include "plan/judge/halt.hpp"

namespace jobflow::plan {
namespace {

using model::Phase;

// A `finally` step comes too late to halt anything, but its failure counts like any other.
bool is_failed_by_finally_step(const model::FlowSpec& spec, const Counters::Totals& totals) {
  const bool needs_every_step = spec.success.targets.empty() && spec.success.quantifier == model::Quantifier::All;
  return totals.failed_finally > 0 && (needs_every_step || spec.failure.action != model::FailureAction::Continue);
}

Phase phase_of(const Pass& pass, const Counters& counters, bool begun) {
  const Counters::Totals& totals = counters.totals();
  const Phase before = pass.record.flow().phase;
  if (present_halts(pass).failure && totals.unfinished_spared == 0) return Phase::Failed;
  if (totals.unfinished == 0) {
    if (outcome_of(pass, counters) != model::Outcome::Succeeded || is_failed_by_finally_step(pass.spec(), totals))
      return Phase::Failed;
    if (totals.occupied == 0 || before == Phase::Succeed) return Phase::Succeed;
  }
  return begun || before != Phase::Pending ? Phase::Running : Phase::Pending;
}

}  // namespace

void update_phase(Pass& pass, const Counters& counters, bool begun) {
  const model::FlowRecord& flow = pass.record.flow();
  if (const auto interruption = interruption_of(pass, counters); interruption != flow.interruption) {
    pass.record.change_flow().interruption = interruption;
    if (!interruption) pass.record.change_flow().reopened_at = pass.in.now;
  }
  if (const Phase phase = phase_of(pass, counters, begun); phase != flow.phase) {
    model::FlowRecord& changed = pass.record.change_flow();
    if (flow.ended()) changed.reopened_at = pass.in.now;
    changed.phase = phase;
    changed.completion_time.reset();
    changed.idle_since.reset();
  }
  const auto set_while = [&](std::optional<model::Time> model::FlowRecord::*since, bool holds) {
    if ((flow.*since).has_value() == holds) return;
    pass.record.change_flow().*since = holds ? std::optional(pass.in.now) : std::nullopt;
  };
  set_while(&model::FlowRecord::start_time, flow.start_time || !pass.suspended());
  set_while(&model::FlowRecord::completion_time, flow.ended());
  // Once a child is idle its parent may start another, which a job that lands late would run beside.
  const bool may_get_a_job =
      pass.in.flow.is_child() && flow.phase == model::Phase::Failed && !flow.idle_since && pass.in.may_have_unseen_jobs;
  set_while(&model::FlowRecord::idle_since, flow.ended() && counters.totals().occupied == 0 && !may_get_a_job);
}

}  // namespace jobflow::plan
