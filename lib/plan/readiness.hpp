// Whether a step's `dependsOn` holds.
#pragma once

#include <vector>

#include "plan/pass.hpp"

namespace jobflow::plan {

struct Readiness {
  enum class State : std::uint8_t { Waits, Holds, Never };

  State state = State::Waits;
  api::Skip cause = api::Skip::None;  // of Never
  api::StepIndex target = 0;          // the one that decided Never
};

Readiness readiness(const Pass& pass, api::StepIndex step);
// The present runs and skips of the targets that meet the step's condition.
std::vector<api::RunRef> satisfying_runs(const Pass& pass, api::StepIndex step);

// A step that starts while its target runs. Parallelism does not hold it, or the two could wait for each other.
bool overlaps_target(const api::DependsOn& depends_on);

}  // namespace jobflow::plan
