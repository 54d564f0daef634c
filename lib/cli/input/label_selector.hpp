// Matches label selectors locally, for objects that the API server no longer has.
#pragma once

#include <string_view>

#include "json/json.hpp"

namespace jobflow::cli {

// Takes terms such as `a=b`, `a!=b`, `a`, `!a`, `a in (b,c)` and `a notin (b,c)`. The server has checked the syntax.
bool matches_selector(const json::Value& labels, std::string_view selector);

}  // namespace jobflow::cli
