// Parses the name=value arguments of `run -p` and `set`.
#pragma once

#include <span>
#include <string>

#include "json/json.hpp"

namespace jobflow::cli {

// Sets each assignment in `params`. A value is a string, unless it replaces a number, a boolean or a list and can be
// read as one. Throws if an argument has no `=`, names no parameter of `declared`, or would not reach a container as it
// was typed.
void assign_params(std::span<const std::string> assignments, const json::Value& declared, json::Editor params);

}  // namespace jobflow::cli
