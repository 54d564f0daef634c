#include <algorithm>

#include "simulation/breach.hpp"
#include "simulation/sweep/sweep_rules.hpp"
#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

// Items that run again, or no longer count as failed, change what `pick` came after.
bool reopens_items(const Sweep& before, const Sweep& after) {
  return std::ranges::any_of(std::array{Train, Score}, [&](SweepStep step) {
    return before.steps.at(step).retry != after.steps.at(step).retry ||
           before.steps.at(step).max_failures != after.steps.at(step).max_failures;
  });
}

bool has_cause_to_run_again(const SweepLedger& ledger, const Work& work, const SweepJob& previous,
                            const SweepJob& job) {
  const bool has_retries_left =
      previous.failed() && std::cmp_less(previous.claim.retries, ledger.edit(1).sweep.retry_limit);
  for (std::int64_t generation = previous.claim.generation + 1; generation <= job.claim.generation; ++generation) {
    const Sweep& before = ledger.edit(generation - 1).sweep;
    const Sweep& after = ledger.edit(generation).sweep;
    if (ledger.invalidates(generation, work) || (work.step == Pick && reopens_items(before, after))) return true;
    // Any edit may lift what a policy has cancelled, even as it ended, or has skipped while it waited for a retry.
    if (after.on_failure == "Cancel" && previous.life->gone) return true;
    if (after.on_failure != "Continue" && has_retries_left) return true;
    // A job that lands after a failure has skipped its item does not count, as for a step.
    if (before.on_failure != "Continue" && previous.follows_failure) return true;
    if (previous.failed() && before.steps.at(work.step).retry != after.steps.at(work.step).retry) return true;
  }
  return has_retries_left && job.claim.retries == previous.claim.retries + 1;
}

void check_target(const SweepLedger& ledger, const Work& work, const SweepJob& job) {
  const bool follows_prepare = work.step == Train && ledger.edit(1).sweep.steps[Prepare].exists;
  if (work.step != Score && !follows_prepare) return;
  const Work target = work.step == Score ? Work{Train, work.item} : Work{Prepare, ""};
  const std::string given = input_of(job.object->text, "target");
  const auto gave_it = [&](const SweepJob& other) { return other.object->uid == given && other.succeeded(); };
  require(ledger.jobs.contains(target) && std::ranges::any_of(ledger.jobs.at(target), gave_it),
          "{} starts on '{}', which no run of {} has given", name_of(work), given, name_of(target));
}

}  // namespace

void check_item_start(const SweepLedger& ledger, const Work& work, const SweepJob& job) {
  const SweepLedger::Edit& edit = ledger.edit(job.claim.generation);
  require(work.item.empty() || std::ranges::binary_search(edit.items, work.item), "{} starts, and is not in the list",
          name_of(work));
  require(input_of(job.object->text, "version") == std::to_string(edit.sweep.steps.at(work.step).version),
          "{} is not made from the spec that it names", name_of(work));
  check_target(ledger, work, job);
  const SweepJob* previous = ledger.latest(work);
  if (previous == nullptr || ledger.is_exempt(work)) return;
  require(job.claim.attempt > previous->claim.attempt, "attempt {} of {} runs twice", job.claim.attempt, name_of(work));
  require(!previous->life->alive() && !previous->life->pod_runs, "two attempts of {} overlap", name_of(work));
  require(has_cause_to_run_again(ledger, work, *previous, job), "{} runs again for no reason", name_of(work));
}

}  // namespace jobflow::simulation
