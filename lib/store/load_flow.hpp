// Turns a JobFlow object into the flow that the planner takes.
#pragma once

#include "validate/validate.hpp"

namespace jobflow::store {

// Validates the flow, hashes its steps, and notes what the installed CRD has done to it. Never throws on bad input: see
// the result's `errors`.
model::Flow load_flow(const json::Value& object, const validate::ValidationOptions& options);

// Updates `flow` from a later version of its object without decoding the spec, which for a large flow would be the main
// cost of each status write. Returns false, and changes nothing, if load_flow() is needed after all.
bool reload_metadata(const json::Value& object, model::Flow& flow);

// Whether the same version of the object may show more fields once the CRD has been replaced.
bool may_read_differently(const model::Flow& flow);

}  // namespace jobflow::store
