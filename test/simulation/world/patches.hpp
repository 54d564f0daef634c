#pragma once

#include "json/json.hpp"

namespace jobflow::simulation {

// RFC 7386.
void apply_merge_patch(json::Editor object, const json::Value& patch);
// The part of RFC 6902 that deals with objects. False if an operation fails.
bool apply_json_patch(json::Editor object, const json::Value& operations);

}  // namespace jobflow::simulation
