#pragma once

#include "json/json.hpp"

namespace jobflow::simulation {

// Does nothing if the list lacks that text.
void remove_from_list(json::Editor object, std::string_view list, std::string_view text);

// RFC 7386, and the directive of a strategic merge patch that takes texts out of a list.
void apply_merge_patch(json::Editor object, const json::Value& patch);
// The part of RFC 6902 that deals with objects. False if an operation fails.
bool apply_json_patch(json::Editor object, const json::Value& operations);

}  // namespace jobflow::simulation
