// The fields of jobs and pods that may not be set together.
#pragma once

#include <string_view>

#include "json/json.hpp"

namespace jobflow::json {

// Removes from the object `base` what conflicts with a field of `patch`. Both are the value of `field`, or items of it.
void drop_excluded_fields(std::string_view field, Value& base, const Value& patch);

}  // namespace jobflow::json
