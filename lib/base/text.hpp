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

// Of ASCII, whatever the locale.
constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}
constexpr bool is_lower(char letter) {
  return letter >= 'a' && letter <= 'z';
}
constexpr bool is_letter(char letter) {
  return is_lower(letter) || (letter >= 'A' && letter <= 'Z');
}
constexpr bool is_alphanumeric(char letter) {
  return is_letter(letter) || is_digit(letter);
}

// Only ASCII letters change.
std::string lower_case(std::string_view text);

}  // namespace jobflow
