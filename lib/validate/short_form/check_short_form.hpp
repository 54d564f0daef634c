// Checks the fields of the short form (see model/pipeline/short_form.hpp), apart from their references.
#pragma once

#include <string_view>

#include "validate/field.hpp"

namespace jobflow::validate {

// `spec` must have its references filled in already.
void check_short_form(const Field& spec, std::string_view flow_name);

// Reports a name that no parameter, output or artifact can have.
void check_value_name(const Field& field, std::string_view name);
void check_params(const Field& params);
void check_count(const Field& field, std::size_t count, std::size_t most);

}  // namespace jobflow::validate
