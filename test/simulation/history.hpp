// One seeded history: some flows, and all that is done to them and to the operator.
#pragma once

#include <cstddef>
#include <cstdint>

namespace jobflow::simulation {

// What histories have exercised.
struct Tally {
  std::size_t edits = 0;
  std::size_t attempts = 0;
  std::size_t reruns = 0;
  std::size_t retries = 0;
  std::size_t restarts = 0;
  std::size_t flows = 0;
  std::size_t upgrades = 0;
  std::size_t steps = 0;          // that had a job
  std::size_t exempt_steps = 0;   // of those
  std::size_t excused_steps = 0;  // of the others, those that were given the benefit of a doubt
  std::size_t reused_steps = 0;

  void count_attempt(std::size_t attempt, std::size_t run) {
    ++attempts;
    if (attempt > 1) ++(run == attempt ? reruns : retries);
  }
};

// Each throws Breach.
void run_history(std::uint64_t seed, bool trace, Tally& tally);
void run_sweep_history(std::uint64_t seed, bool trace, Tally& tally);
void run_large_sweep_history(std::uint64_t seed, bool trace, Tally& tally);
void run_reuse_history(std::uint64_t seed, bool trace, Tally& tally);
void run_schedule_history(std::uint64_t seed, bool trace, Tally& tally);
void run_pin_history(std::uint64_t seed, bool trace, Tally& tally);
void run_lock_history(std::uint64_t seed, bool trace, Tally& tally);
void run_tree_history(std::uint64_t seed, bool trace, Tally& tally);
void run_artifact_history(std::uint64_t seed, bool trace, Tally& tally);
void run_pod_history(std::uint64_t seed, bool trace, Tally& tally);

}  // namespace jobflow::simulation
