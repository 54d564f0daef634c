#include "simulation/sweep/sweep_ledger.hpp"

#include <algorithm>

namespace jobflow::simulation {

bool SweepJob::succeeded() const {
  return life->succeeded() && (claim.outputs.empty() || life->gave_output);
}

const SweepJob* SweepLedger::latest(const Work& work) const {
  const auto found = jobs.find(work);
  return found == jobs.end() ? nullptr : &found->second.back();
}

bool SweepLedger::invalidates(std::int64_t generation, const Work& work) const {
  const Edit& before = edit(generation - 1);
  const Edit& after = edit(generation);
  for (int index = Prepare; index <= work.step; ++index) {
    const Sweep::Step& was = before.sweep.steps.at(index);
    const Sweep::Step& is = after.sweep.steps.at(index);
    if (is.exists && (was.version != is.version || was.rerun != is.rerun)) return true;
  }
  if (after.sweep.source == Sweep::Source::Output && before.sweep.values != after.sweep.values) return true;
  if (work.step != Pick) return !work.item.empty() && !std::ranges::binary_search(after.items, work.item);
  return after.sweep.uses_results ? before.items != after.items : !std::ranges::includes(before.items, after.items);
}

bool SweepLedger::is_exempt(const Work& work) const {
  if (work.step == Pick) return !met_limit.empty();
  return met_limit.contains(work) || met_limit.contains({Train, work.item}) || met_limit.contains({Prepare, ""});
}

std::string name_of(const Work& work) {
  return fmt::format("{}[{}]", sweep_step_names.at(work.step), work.item);
}

}  // namespace jobflow::simulation
