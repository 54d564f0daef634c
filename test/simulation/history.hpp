// One seeded history: a flow, and all that is done to it and to the operator.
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
  std::size_t blurred_flows = 0;
};

// Throws Breach.
void run_history(std::uint64_t seed, bool trace, Tally& tally);

}  // namespace jobflow::simulation
