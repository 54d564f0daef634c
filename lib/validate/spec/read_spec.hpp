// Reads the spec of a flow, and checks each field by itself.
#pragma once

#include <vector>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// Reads everything but the steps.
model::FlowSpec read_settings(const Field& spec);
// Returns a step for each item of spec.flows, with an empty name if that is unreadable, or none if the list is.
std::vector<model::Step> read_steps(const Field& spec, bool strict);

}  // namespace jobflow::validate
