// Whole numbers in texts, in any base up to 36.
#pragma once

#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace jobflow {

template <class Number>
void append_number(std::string& text, Number number, int base) {
  std::array<char, 1 + 8 * sizeof(Number)> digits{};
  text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), number, base).ptr);
}

// Reads a number and removes it from the front of `text`. Returns false if there is none, or it overflows.
template <class Number>
bool take_number(std::string_view& text, Number& number, int base) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  text = {end, text.end()};
  return error == std::errc();
}

template <class Number>
std::optional<Number> parse_integer(std::string_view text) {
  Number number = 0;
  return take_number(text, number, 10) && text.empty() ? std::optional(number) : std::nullopt;
}

}  // namespace jobflow
