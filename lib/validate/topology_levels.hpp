// Parses the operator's flag --topology-levels.
#pragma once

#include "model/topology.hpp"

namespace jobflow::validate {

// Reads "zone=topology.kubernetes.io/zone,rack=example.com/rack". Throws std::invalid_argument, naming the cause.
model::TopologyLevels parse_topology_levels(std::string_view text);

}  // namespace jobflow::validate
