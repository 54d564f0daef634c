#include "simulation/oracle/ledger.hpp"

#include <algorithm>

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

bool Ledger::may_follow_a_template() const {
  const auto is_edited = [&](const Step& step) { return edited_templates->contains(step.template_name()); };
  return !edited_templates->empty() && in_some_spec(1, generation(), [&](Generation each, const Spec& spec) {
    return (spec.follows_templates || each > 1) && std::ranges::any_of(spec.steps, is_edited);
  });
}

bool Ledger::has_met_limit(std::string_view step) const {
  return met_limit.contains(step) || std::ranges::any_of(attempts, [&](const Attempt& attempt) {
           return attempt.step == step && attempt.may_be_forgotten();
         });
}

bool Ledger::is_exempt(std::string_view step) const {
  if (met_limit.empty() && std::ranges::none_of(attempts, &Attempt::may_be_forgotten)) return false;
  Names reached = {std::string(step)};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    if (has_met_limit(reached[next])) return true;
    for (const auto& [generation, each] : specs) {
      const Step* found = each.find(reached[next]);
      for (const std::string& target : found != nullptr ? found->targets : Names()) {
        if (!contains(reached, target)) reached.push_back(target);
      }
    }
  }
  return false;
}

const model::NodeRecord* Ledger::recorded(std::string_view step) const {
  return stored.record ? stored.record->find(model::node_id(step)) : nullptr;
}

bool holds_result(const model::NodeRecord& step, model::Attempt attempt) {
  return step.attempt == attempt && step.has_run() && step.state != model::NodeState::Live &&
         step.state != model::NodeState::Cancelled;
}

}  // namespace jobflow::simulation
