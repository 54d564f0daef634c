// Finds runs that came after a target only indirectly, through other steps.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// If a node came after a target's present run or skip through other steps, this adds that run to the node's own trace.
// So adding an edge that was already implied reruns nothing, and the order is still known once those other steps are
// gone.
void link_ancestors(model::Record& record, const Nodes& nodes);

}  // namespace jobflow::plan
