#include "simulation/oracle/ledger.hpp"

namespace jobflow::simulation {

void Ancestry::add(const Attempt& target) {
  runs.emplace(target.step, target.claim.run);
  runs.insert(target.ancestry.runs.begin(), target.ancestry.runs.end());
  has_skip = has_skip || target.ancestry.has_skip;
}

const Attempt* Ledger::latest_before(std::string_view step, Generation generation) const {
  const Attempt* found = nullptr;
  for (const Attempt& attempt : attempts) {
    if (attempt.step == step && attempt.claim.generation < generation) found = &attempt;
  }
  return found;
}

const Attempt* Ledger::find(std::string_view step, model::Attempt number) const {
  const Attempt* found = nullptr;
  for (const Attempt& attempt : attempts) {
    if (attempt.step == step && attempt.claim.attempt == number) found = &attempt;
  }
  return found;
}

const model::StepRecord* Ledger::recorded(std::string_view step) const {
  if (!stored.record) return nullptr;
  const auto index = stored.record->find(model::step_key(step));
  return index ? &stored.record->steps[*index] : nullptr;
}

bool holds_result(const model::StepRecord& step, model::Attempt attempt) {
  using enum model::Progress;
  return step.attempt == attempt && step.progress != NotStarted && step.progress != Live && step.progress != Cancelled;
}

}  // namespace jobflow::simulation
