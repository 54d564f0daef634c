#include "model/values/requirements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iterator>

#include "base/text.hpp"

namespace jobflow::model {
namespace {

using Operator = Requirement::Operator;

constexpr std::size_t max_value_bytes = 128 * std::size_t{1024};
constexpr std::size_t max_shown_bytes = 60;
constexpr std::size_t max_shown_values = 5;
// By Operator.
constexpr std::array<std::string_view, 6> failures = {"is not among", "is among",     "is not above",
                                                      "is below",     "is not below", "is above"};

std::string brief(std::string_view value) {
  return quote(shorten(value, max_shown_bytes));
}

double number(std::string_view text) {
  if (const auto parsed = parse_number(text)) return *parsed;
  throw InvalidValue(fmt::format("Its `if` compares numbers, and {} is none", brief(text)));
}

bool holds(Operator comparison, const std::string& value, const std::vector<std::string>& values) {
  if (comparison == Operator::In || comparison == Operator::NotIn) {
    return (std::ranges::find(values, value) != values.end()) == (comparison == Operator::In);
  }
  const double left = number(value);
  const double right = number(values.at(0));
  if (left == right) return comparison == Operator::Ge || comparison == Operator::Le;
  return (left > right) == (comparison == Operator::Gt || comparison == Operator::Ge);
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool whole = error == std::errc() && end == text.data() + text.size();
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::string> first_unmet(std::span<const Requirement> requirements, const Resolve& resolve) {
  std::size_t room = max_value_bytes;
  const auto filled = [&](const std::string& text) {
    std::string result = substitute(text, resolve, Escape::None, room + text.size());
    room -= std::min(room, result.size() - std::min(result.size(), text.size()));
    return result;
  };
  for (const Requirement& requirement : requirements) {
    const std::string value = filled(requirement.value);
    std::vector<std::string> values;
    std::ranges::transform(requirement.values, std::back_inserter(values), filled);
    if (holds(requirement.comparison, value, values)) continue;
    if (values.size() > max_shown_values) {
      values.resize(max_shown_values);
      values.emplace_back("...");
    }
    std::ranges::transform(values, values.begin(), brief);
    return fmt::format("{} {} {}", brief(value), failures.at(static_cast<std::size_t>(requirement.comparison)),
                       fmt::join(values, ", "));
  }
  return std::nullopt;
}

}  // namespace jobflow::model
