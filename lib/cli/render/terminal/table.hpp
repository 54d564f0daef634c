// Text in aligned columns.
#pragma once

#include <string>
#include <vector>

#include "cli/render/terminal/style.hpp"

namespace jobflow::cli {

struct Span {
  std::string text;
  Colour colour = Colour::Plain;
};
using Cell = std::vector<Span>;
using Row = std::vector<Cell>;

inline Cell cell(std::string text, Colour colour = Colour::Plain) {
  return {Span{std::move(text), colour}};
}

// One line for each row, with no blanks at its end. Control characters in a cell are spelled out.
std::string render_table(const std::vector<Row>& rows, const Style& style);

}  // namespace jobflow::cli
