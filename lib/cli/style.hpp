// Colours and words shared by everything that the plugin prints.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "api/status.hpp"

namespace jobflow::cli {

enum class Colour : std::uint8_t { Plain, Bold, Dim, Red, Green, Yellow, Blue, Magenta, Cyan };

struct Style {
  bool coloured = false;

  // `text` may come from anywhere: its control characters are spelled out.
  std::string paint(Colour colour, std::string_view text) const;
};

Colour colour_of(api::StepState state);
std::string_view symbol_of(api::StepState state);

// "1 step", "2 steps".
std::string count_of(std::size_t count, std::string_view noun);
// "a, b and 3 more", where `limit` is 2.
std::string name_list(std::span<const std::string> names, std::size_t limit);
std::string lower_case(std::string_view text);

}  // namespace jobflow::cli
