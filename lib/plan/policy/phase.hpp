// Keeps the phase of the flow as a whole, and its times, up to date in the record.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// `begun` says that some job of the flow has started to run.
void update_phase(Pass& pass, const Counters& counters, bool begun);

}  // namespace jobflow::plan
