// Whether a step's `dependsOn` holds.
#pragma once

#include <vector>

#include "plan/pass.hpp"

namespace jobflow::plan {

struct Readiness {
  enum class State : std::uint8_t { Waits, Holds, Never };

  State state = State::Waits;
  model::Skip cause = model::Skip::None;  // of Never
  model::StepIndex target = 0;            // the one that decided Never
};

Readiness readiness(const Pass& pass, model::StepIndex step);
// The present runs and skips of the targets that meet the step's condition.
std::vector<model::RunRef> satisfying_runs(const Pass& pass, model::StepIndex step);

// A step that starts while its target runs. Parallelism does not hold it, or the two could wait for each other.
bool overlaps_target(const model::DependsOn& depends_on);

}  // namespace jobflow::plan
