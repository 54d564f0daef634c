// Turns a JobFlow object into the flow that the planner takes.
#pragma once

#include "validate/validate.hpp"

namespace jobflow::store {

// Validates it, and adds what depends on how it is stored. Never throws on bad input: see the result's `errors`.
model::Flow load_flow(const json::Value& object, const validate::ValidationOptions& options);

}  // namespace jobflow::store
