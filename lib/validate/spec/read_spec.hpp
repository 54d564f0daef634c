// The spec of a flow, with each field checked by itself.
#pragma once

#include <vector>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// All but the steps.
model::FlowSpec read_settings(const Field& spec);
// One for each item of spec.flows, with an empty name if that cannot be read. None if the list cannot be read.
std::vector<model::Step> read_steps(const Field& spec, bool strict);

}  // namespace jobflow::validate
