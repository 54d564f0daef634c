#pragma once

#include "api/field.hpp"
#include "api/spec.hpp"

namespace jobflow::api {

// Checks each field by itself. Has a step for each item of spec.flows, with an empty name if that cannot be read.
FlowSpec read_spec(const Field& spec);

}  // namespace jobflow::api
