#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// The rules of ValidationOptions::strict on a flow's spec.
void check_spec_strictly(const Field& spec);

}  // namespace jobflow::validate
