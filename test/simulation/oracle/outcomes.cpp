#include "simulation/oracle/outcomes.hpp"

#include <algorithm>

namespace jobflow::simulation {
namespace {

Names possible_reasons(const Attempt& attempt) {
  const Life& life = *attempt.life;
  Names reasons;
  if (!life.failure.empty()) reasons.push_back(life.failure);
  const bool may_lack_output = !life.gave_output || life.deleted_by_hand;
  if (attempt.definition.output && life.succeeded() && may_lack_output) reasons.emplace_back("OutputMissing");
  // Killing a job's pods can fail it.
  const bool killed = life.killed_by_hand && !life.succeeded();
  if (life.gone && (killed || (life.deleted_by_hand && attempt.end_may_be_missed))) reasons.emplace_back("JobDeleted");
  for (const auto& [reason, since] : attempt.deadlines_passed) reasons.push_back(reason);
  return reasons;
}

Verdict judge(const Spec& spec, const Step& step, const std::string& reason, std::uint32_t retries) {
  const auto rule = std::ranges::find_if(spec.rules, [&](const Rule& each) {
    return (each.targets.empty() || contains(each.targets, step.name)) &&
           (each.reasons.empty() || contains(each.reasons, reason));
  });
  const RuleAction action = rule == spec.rules.end() ? RuleAction::Retry : rule->action;
  if (action == RuleAction::Ignore) return Verdict::Ignored;
  if (action == RuleAction::RetryUncounted) return Verdict::RetriedUncounted;
  const bool has_retry = static_cast<int>(retries) < step.retry_limit.value_or(spec.retry_limit);
  return action == RuleAction::Retry && has_retry ? Verdict::Retried : Verdict::Final;
}

bool ever_succeeds(const Ledger& ledger, std::string_view step) {
  return std::ranges::any_of(ledger.attempts,
                             [&](const Attempt& each) { return each.step == step && may_succeed(ledger, each); });
}

bool ever_fails(const Ledger& ledger, std::string_view step) {
  return std::ranges::any_of(ledger.attempts, [&](const Attempt& each) {
    return each.step == step && may_be_judged(ledger, each, Verdict::Final);
  });
}

bool may_lose_condition(const Ledger& ledger, const Spec& spec, const Step& step) {
  if (!spec.allows(step)) return true;
  return step.when != When::Finished && !step.enough_targets([&](const std::string& target) {
    const bool lost = step.when == When::Failed ? ever_succeeds(ledger, target) : ever_fails(ledger, target);
    return !lost && !may_lose_condition(ledger, spec, *spec.find(target));
  });
}

bool may_have_failure(const Ledger& ledger, const Spec& spec) {
  return std::ranges::any_of(spec.steps,
                             [&](const Step& step) { return !step.finally && ever_fails(ledger, step.name); });
}

bool may_meet_success(const Ledger& ledger, const Spec& spec) {
  const Names targets = spec.steps_for_success();
  const auto counts = [&](const std::string& name) {
    return ever_succeeds(ledger, name) || (!spec.any_success && may_lose_condition(ledger, spec, *spec.find(name)));
  };
  return spec.any_success && !targets.empty() ? std::ranges::any_of(targets, counts)
                                              : std::ranges::all_of(targets, counts);
}

// A policy that names every step under All leaves none to stop.
bool may_halt_by_success(const Ledger& ledger, const Spec& spec) {
  return (spec.any_success || !spec.success_targets.empty()) && may_meet_success(ledger, spec);
}

}  // namespace

std::optional<Instant> failure_time(const Attempt& attempt) {
  if (possible_reasons(attempt).empty()) return std::nullopt;
  const Life& life = *attempt.life;
  std::optional<Instant> time =
      life.failure.empty() && !(attempt.definition.output && life.ended) ? life.gone : life.ended;
  for (const auto& [reason, since] : attempt.deadlines_passed) time = std::min(time.value_or(since), since);
  return time;
}

bool may_be_judged(const Ledger& ledger, const Attempt& attempt, Verdict verdict) {
  const Names reasons = possible_reasons(attempt);
  return ledger.in_some_spec(attempt.claim.generation, ledger.generation(), [&](Generation, const Spec& spec) {
    const Step* step = spec.find(attempt.step);
    return step != nullptr && std::ranges::any_of(reasons, [&](const std::string& reason) {
             return judge(spec, *step, reason, attempt.claim.retries) == verdict;
           });
  });
}

bool may_succeed(const Ledger& ledger, const Attempt& attempt) {
  return (attempt.life->succeeded() && (!attempt.definition.output || attempt.life->gave_output)) ||
         may_be_judged(ledger, attempt, Verdict::Ignored);
}

bool passes_while_live(const Step& step, const Life& target) {
  return step.overlaps_targets() && (step.probe == Probe::Port ? target.listened : target.ran);
}

bool may_be_skipped(const Ledger& ledger, const Spec& spec, const Step& step) {
  return may_lose_condition(ledger, spec, step) || ledger.may_be_interrupted(spec) ||
         may_halt_by_success(ledger, spec) ||
         (spec.failure_action != FailureAction::Continue && may_have_failure(ledger, spec));
}

bool may_have_been_skipped(const Ledger& ledger, const Attempt& attempt, Generation last) {
  return ledger.in_some_spec(attempt.claim.generation, last, [&](Generation, const Spec& spec) {
    const Step* step = spec.find(attempt.step);
    return step != nullptr && may_be_skipped(ledger, spec, *step);
  });
}

bool may_be_cancelled(const Ledger& ledger, const Attempt& attempt, Generation last) {
  return ledger.in_some_spec(attempt.claim.generation, last, [&](Generation generation, const Spec& spec) {
    const Step* step = spec.find(attempt.step);
    if (step == nullptr || spec.is_handler(*step) || !attempt.may_seem_live_at(generation)) return false;
    if (ledger.may_be_interrupted(spec) || spec.suspend) return ledger.may_be_interrupted(spec);
    return may_halt_by_success(ledger, spec) ||
           (spec.failure_action == FailureAction::Cancel && may_have_failure(ledger, spec));
  });
}

bool may_be_stopped(const Ledger& ledger, const Attempt& attempt, Generation last) {
  if (may_be_cancelled(ledger, attempt, last)) return true;
  const bool may_retry =
      may_be_judged(ledger, attempt, Verdict::Retried) || may_be_judged(ledger, attempt, Verdict::RetriedUncounted);
  return (may_retry || attempt.late) && may_have_been_skipped(ledger, attempt, last);
}

}  // namespace jobflow::simulation
