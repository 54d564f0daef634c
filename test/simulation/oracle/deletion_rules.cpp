// Promise 3, and that nothing is deleted without cause.
#include "simulation/breach.hpp"
#include "simulation/oracle/rules.hpp"

namespace jobflow::simulation {
namespace {

constexpr model::Attempt old_attempts_kept = 10;

// Timestamps in the API have whole seconds.
bool has_passed(std::optional<int> seconds, Instant since, Instant now) {
  return seconds && now + 1s >= since + std::chrono::seconds(*seconds);
}

bool may_clean_up(const Ledger& ledger, const Attempt& attempt, Instant now) {
  const model::Record& record = *ledger.stored.record;
  if (record.flow().phase == model::Phase::Succeed && ledger.spec(record.flow().generation).delete_jobs) return true;
  if (attempt.claim.attempt + old_attempts_kept < ledger.recorded(attempt.step)->attempt) return true;
  return has_passed(attempt.definition.ttl, *attempt.life->ended, now);
}

}  // namespace

void check_job_deletion(const Ledger& ledger, const Attempt& attempt, bool foreground, Instant now) {
  const std::string& job = attempt.job->name;
  const model::NodeRecord* step = ledger.recorded(attempt.step);
  require(step != nullptr && step->attempt >= attempt.claim.attempt, "{} is deleted before it is recorded", job);
  const bool is_latest = step->attempt == attempt.claim.attempt;
  const bool cancelled = is_latest && step->cancelling;
  require(cancelled || !is_latest || step->state != model::NodeState::Live || ledger.is_exempt(attempt.step),
          "{} is deleted while the record calls it live", job);
  if (attempt.life->alive()) {
    require(foreground, "{} is cancelled in the background", job);
    require(cancelled || ledger.is_exempt(attempt.step), "{} is cancelled, and the record does not say so", job);
    const Spec& spec = ledger.spec(ledger.seen);
    const bool even_if_suspended = ledger.may_be_interrupted(spec) || !attempt.deadlines_passed.empty();
    require(spec.valid() && (!spec.suspend || even_if_suspended), "{} is cancelled under a spec that forbids it", job);
  } else if (attempt.life->ended && !cancelled && !ledger.is_exempt(attempt.step)) {
    require(may_clean_up(ledger, attempt, now), "{} is deleted without cause", job);
  }
}

void check_flow_deletion(const Ledger& ledger, Instant now) {
  const auto& record = ledger.stored.record;
  require(record && record->flow().generation == ledger.generation(),
          "the flow is deleted with an edit still to follow");
  require(record->flow().phase == model::Phase::Succeed || record->flow().phase == model::Phase::Failed,
          "a running flow is deleted");
  const std::optional<int> ttl = ledger.spec(record->flow().generation).ttl;
  require(ttl.has_value(), "a flow without a TTL is deleted");
  for (const Attempt& attempt : ledger.attempts) {
    const Life& life = *attempt.life;
    require(attempt.late || (!life.alive() && has_passed(ttl, life.ended ? *life.ended : *life.gone, now)),
            "the flow is deleted before its TTL has passed since {} ended", attempt.job->name);
  }
}

}  // namespace jobflow::simulation
