// Users' text, made safe to store and to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace jobflow {

// Cuts the text to at most `limit` bytes, never inside a character. A text that was cut ends in "...".
std::string shorten(std::string_view text, std::size_t limit);

// Spells control characters (C0, DEL, C1) as escapes, so that the text is one line and cannot steer a terminal.
std::string printable(std::string_view text);

// Returns the text as a JSON string, quotes included.
std::string quote(std::string_view text);

// Unlike those of <cctype>, these tests know only ASCII and ignore the locale.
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
