#include "json/yaml_scalar.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>

namespace jobflow::json {
namespace {

bool among(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

template <class Number, class Format>
std::optional<Number> read_whole_text(std::string_view text, Format format) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, format);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::uint64_t> read_magnitude(std::string_view digits) {
  const std::string_view prefix = digits.substr(0, 2);
  if (among(prefix, {"0x", "0X"})) return read_whole_text<std::uint64_t>(digits.substr(2), 16);
  if (among(prefix, {"0o", "0O"})) return read_whole_text<std::uint64_t>(digits.substr(2), 8);
  if (among(prefix, {"0b", "0B"})) return read_whole_text<std::uint64_t>(digits.substr(2), 2);
  return read_whole_text<std::uint64_t>(digits, digits.starts_with('0') ? 8 : 10);
}

YamlScalar resolve_number(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  const int sign = digits.starts_with('-') ? -1 : 1;
  if (digits.starts_with('-') || digits.starts_with('+')) digits.erase(0, 1);
  if (among(digits, {".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"})) return std::numeric_limits<double>::infinity();
  if (digits.find_first_of("0123456789.") != 0) return text;

  const auto magnitude = read_magnitude(digits);
  if (magnitude && *magnitude <= std::numeric_limits<std::int64_t>::max()) {
    return sign * static_cast<std::int64_t>(*magnitude);
  }
  const auto real = read_whole_text<double>(digits, std::chars_format::general);
  if (!real) return text;
  constexpr double exact_limit = 9007199254740992.0;
  if (*real <= exact_limit && std::trunc(*real) == *real) return sign * static_cast<std::int64_t>(*real);
  return sign * *real;
}

}  // namespace

YamlScalar resolve_plain_scalar(std::string_view text) {
  if (among(text, {"", "~", "null", "Null", "NULL"})) return std::monostate();
  if (among(text, {"y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) return true;
  if (among(text, {"n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) return false;
  return std::string_view("0123456789+-.").find(text.front()) != std::string_view::npos ? resolve_number(text) : text;
}

}  // namespace jobflow::json
