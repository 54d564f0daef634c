// Formats JSON for `-o json`.
#pragma once

#include <string>

#include "json/json.hpp"

namespace jobflow::cli {

// Indents as kubectl does, and ends with a newline. Every control character is escaped, DEL and C1 too.
std::string pretty_json(const json::Value& value);

}  // namespace jobflow::cli
