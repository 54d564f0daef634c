// The form of `-o json`.
#pragma once

#include <string>

#include "json/json.hpp"

namespace jobflow::cli {

// Indented as kubectl does it, with a final newline. Every control character is escaped, DEL and C1 too.
std::string pretty_json(const json::Value& value);

}  // namespace jobflow::cli
