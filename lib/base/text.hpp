// Users' text, made safe to store and to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace jobflow {

// At most `limit` bytes, cut between characters and ending in "..." if anything is missing.
std::string shorten(std::string_view text, std::size_t limit);

// With control characters (C0, DEL, C1) spelled as escapes, so that it is one line and cannot steer a terminal.
std::string printable(std::string_view text);

// As a JSON string, quotes included.
std::string quote(std::string_view text);

// Only ASCII letters change.
std::string lower_case(std::string_view text);

}  // namespace jobflow
