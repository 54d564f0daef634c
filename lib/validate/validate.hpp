// The one validator, for the controller, the webhook and lint.
#pragma once

#include <optional>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/topology.hpp"

namespace jobflow::validate {

struct ValidationOptions {
  // Empty when the operator's levels are not known, as in lint: then any of the domains passes.
  std::optional<model::TopologyLevels> topology_levels;
  // Also reports what the API server would refuse, in the flow or in one of its jobs. Set this only for a flow that is
  // being written: a stored flow must not stop because of a step that it may never reach.
  bool strict = false;
};

model::Metadata read_metadata(const json::Value& object);
// Decodes and validates a JobFlow. Never throws on bad input: whatever is wrong is in the result's `errors`.
model::Flow read_flow(const json::Value& object, const ValidationOptions& options);
// Computes Flow::bytes. It is separate because the size changes with the metadata too, and not only with the spec.
std::size_t stored_bytes(const json::Value& object);

// What is wrong with a JobTemplate, whichever flow uses it. Never throws on bad input.
model::Errors validate_template(const json::Value& object);
// What is wrong with a JobFlowTemplate. Each required parameter gets a stand-in value for the check.
model::Errors validate_flow_template(const json::Value& object, const ValidationOptions& options);

// What keeps a valid JobTemplate from running as it stands. These are no errors, since a step's patch can mend them.
model::Errors template_gaps(const json::Value& object);

}  // namespace jobflow::validate
