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
  // Adds what the API server would refuse, in the flow or in a job of it. For a flow that is being written: one that is
  // stored must not stop for a step that may never be reached.
  bool strict = false;
};

model::Metadata read_metadata(const json::Value& object);
// Decodes and validates a JobFlow. Never throws on bad input: whatever is wrong is in the result's `errors`.
model::Flow read_flow(const json::Value& object, const ValidationOptions& options);
// Flow::bytes, which changes with the metadata too.
std::size_t stored_bytes(const json::Value& object);

// What is wrong with a JobTemplate, whichever flow uses it. Never throws on bad input.
model::Errors validate_template(const json::Value& object);
// The same for a JobFlowTemplate, with a stand-in for each required parameter.
model::Errors validate_flow_template(const json::Value& object, const ValidationOptions& options);

// What keeps a valid JobTemplate from running as it stands. These are no errors, since a step's patch can mend them.
model::Errors template_gaps(const json::Value& object);

}  // namespace jobflow::validate
