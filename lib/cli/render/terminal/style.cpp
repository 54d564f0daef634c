#include "cli/render/terminal/style.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"

namespace jobflow::cli {
namespace {

struct Look {
  std::string_view symbol;
  Colour colour;
};

Look look_of(model::StepState state) {
  switch (state) {
    case model::StepState::Blocked:
      return {"!", Colour::Magenta};
    case model::StepState::Pending:
      return {"◷", Colour::Yellow};
    case model::StepState::Running:
      return {"●", Colour::Cyan};
    case model::StepState::Succeeded:
      return {"✔", Colour::Green};
    case model::StepState::Failed:
      return {"✖", Colour::Red};
    case model::StepState::Skipped:
      return {"↷", Colour::Dim};
    case model::StepState::Cancelled:
      return {"⊘", Colour::Yellow};
    case model::StepState::Waiting:
      break;
  }
  return {"○", Colour::Dim};
}

}  // namespace

std::string Style::paint(Colour colour, std::string_view text) const {
  constexpr std::array codes = {0, 1, 2, 31, 32, 33, 34, 35, 36};  // by Colour
  if (!coloured || colour == Colour::Plain || text.empty()) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), printable(text));
}

Colour colour_of(model::StepState state) {
  return look_of(state).colour;
}

std::string_view symbol_of(model::StepState state) {
  return look_of(state).symbol;
}

}  // namespace jobflow::cli
