// Colours and symbols shared by everything that the plugin prints.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/status.hpp"

namespace jobflow::cli {

enum class Colour : std::uint8_t { Plain, Bold, Dim, Red, Green, Yellow, Blue, Magenta, Cyan };

struct Style {
  bool coloured = false;

  // `text` may come from anywhere: its control characters are spelled out.
  std::string paint(Colour colour, std::string_view text) const;
};

Colour colour_of(model::StepState state);
std::string_view symbol_of(model::StepState state);

}  // namespace jobflow::cli
