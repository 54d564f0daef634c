// A step's `approval`.
#pragma once

#include <string>

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// Of a node whose condition holds: the token that the flow's annotation still lacks, or empty if it may start.
// Items go by their step's token.
std::string missing_approval(const Pass& pass, const Nodes& nodes, const Counters& counters, NodeIndex index);

}  // namespace jobflow::plan
