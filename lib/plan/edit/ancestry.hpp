// The order among runs that the record shows.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

bool directly_follows(const model::NodeRecord& node, const model::NodeRecord& target);

// How an item names the run of its twin.
model::RunRef run_as_twin(const model::NodeRecord& twin);

// Where a run follows a target's current run through other steps, adds that to its own `after`, so that the order
// outlasts those steps and is searched for only once.
void link_ancestors(model::Record& record, const Nodes& nodes);

}  // namespace jobflow::plan
