// Decides whether a step with `approval` has been approved.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// Returns the token that the flow's annotation still lacks, or an empty text if the step may start. The step's
// condition must hold. One token approves all of a step's items.
std::string missing_approval(const Pass& pass, const Counters& counters, const Group& group);

}  // namespace jobflow::plan
