// Checks that the fields of jobs and pods have the types that the API server expects.
#pragma once

#include <string_view>

#include "validate/field.hpp"

namespace jobflow::validate {

// Reports the values that a Go type could not decode, as deep as known_fields() describes `type`.
void check_types(const Field& field, std::string_view type);

}  // namespace jobflow::validate
