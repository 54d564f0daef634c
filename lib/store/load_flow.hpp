// Turns a JobFlow object into the flow that the planner takes.
#pragma once

#include "validate/validate.hpp"

namespace jobflow::store {

// Validates it, and adds what depends on how it is stored. Never throws on bad input: see the result's `errors`.
model::Flow load_flow(const json::Value& object, const validate::ValidationOptions& options);

// For a later version of the same flow. Decoding a large spec again for each write of its status would cost more than
// all else. False, with nothing changed, if that is needed.
bool reload_metadata(const json::Value& object, model::Flow& flow);

// Whether the same version may show more once the CRD has been replaced.
bool may_read_differently(const model::Flow& flow);

}  // namespace jobflow::store
