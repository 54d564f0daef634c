// What references stand for in the job of a node that starts now.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// Points into the inputs, the record and `nodes`.
model::Resolve start_values(const Pass& pass, const Nodes& nodes, NodeIndex index, model::Outcome outcome);

}  // namespace jobflow::plan
