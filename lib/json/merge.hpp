#pragma once

#include "json/json.hpp"

namespace jobflow::json {

// Lays `patch` over `base`. Objects merge. Lists merge by `mountPath` or else `name` where every item on both sides
// has one; other lists, and an empty one, replace. A null changes nothing.
void merge(Value& base, const Value& patch, Allocator& allocator);

}  // namespace jobflow::json
