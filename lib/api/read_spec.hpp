// The spec of a flow, with each field checked by itself.
#pragma once

#include <vector>

#include "api/field.hpp"
#include "api/spec.hpp"

namespace jobflow::api {

// All but the steps.
FlowSpec read_settings(const Field& spec);
// One for each item of spec.flows, with an empty name if that cannot be read. None if the list cannot be read.
std::vector<Step> read_steps(const Field& spec);

}  // namespace jobflow::api
