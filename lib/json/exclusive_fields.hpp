// The fields of jobs and pods that may not be set together.
#pragma once

#include <string_view>

#include "json/json.hpp"

namespace jobflow::json {

// Removes the fields of `base` that may not stand beside a field of `patch`. `field` names the field whose value (or
// list item) the two objects are, and so selects the rules.
void drop_excluded_fields(std::string_view field, Value& base, const Value& patch);

}  // namespace jobflow::json
