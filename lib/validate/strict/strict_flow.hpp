// The checks of a flow's spec that run only with ValidationOptions::strict.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

void check_spec_strictly(const Field& spec);

}  // namespace jobflow::validate
