// Reads the `matrix`, `items` or `count` of a step's `forEach`.
#pragma once

#include "json/json.hpp"
#include "model/pipeline/items.hpp"

namespace jobflow::values {

// If `resolve` leaves the reference to a list or a count unresolved, that reference's text counts as a single value.
// Throws MissingOutput, or InvalidField with a path that starts at `forEach`.
model::ItemList read_item_list(const json::Value& for_each, const model::Resolve& resolve);

}  // namespace jobflow::values
