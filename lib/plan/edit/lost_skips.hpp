// Recovers the skips of a flow that has jobs but no record, as after a restore without its status.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// Records again the skips that those jobs came after. Otherwise the first plan would take their runs for stale.
void restore_lost_skips(Pass& pass, const Nodes& nodes);

}  // namespace jobflow::plan
