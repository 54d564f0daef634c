// What references stand for in the job, or the `if`, of a node that starts now.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// The result points into the inputs, the record and the node.
model::Resolve start_values(const Pass& pass, const Node& node, model::Outcome outcome);

// Resolves the flow's own `outputs` and `artifacts` for its caller. Those that their steps have not made are left out.
model::TextMap handed_back(const Pass& pass, const Nodes& nodes);

}  // namespace jobflow::plan
