#include "cli/style.hpp"

#include <fmt/core.h>

#include <array>

#include "json/text.hpp"

namespace jobflow::cli {
namespace {

struct Look {
  std::string_view symbol;
  Colour colour;
};

Look look_of(api::StepState state) {
  switch (state) {
    case api::StepState::Blocked:
      return {"!", Colour::Magenta};
    case api::StepState::Pending:
      return {"◷", Colour::Yellow};
    case api::StepState::Running:
      return {"●", Colour::Cyan};
    case api::StepState::Succeeded:
      return {"✔", Colour::Green};
    case api::StepState::Failed:
      return {"✖", Colour::Red};
    case api::StepState::Skipped:
      return {"↷", Colour::Dim};
    case api::StepState::Cancelled:
      return {"⊘", Colour::Yellow};
    case api::StepState::Waiting:
      break;
  }
  return {"○", Colour::Dim};
}

}  // namespace

std::string Style::paint(Colour colour, std::string_view text) const {
  constexpr std::array codes = {0, 1, 2, 31, 32, 33, 34, 35, 36};  // by Colour
  if (!coloured || colour == Colour::Plain || text.empty()) return json::printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), json::printable(text));
}

Colour colour_of(api::StepState state) {
  return look_of(state).colour;
}

std::string_view symbol_of(api::StepState state) {
  return look_of(state).symbol;
}

}  // namespace jobflow::cli
