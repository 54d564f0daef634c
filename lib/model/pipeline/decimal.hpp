// Numbers as users and steps write them.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jobflow::model {

// Reads a finite number that has nothing but white space around it.
std::optional<double> parse_number(std::string_view text);

// A number that keeps all its digits. As doubles, two close timestamps in nanoseconds would compare equal.
class Decimal {
 public:
  // Accepts the same texts as parse_number().
  static std::optional<Decimal> parse(std::string_view text);

  std::strong_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal&) const = default;

 private:
  // The number is sign × 0.digits × 10^exponent, and the digits neither start nor end with 0.
  int sign_ = 0;
  std::int64_t exponent_ = 0;
  std::string digits_;
};

}  // namespace jobflow::model
