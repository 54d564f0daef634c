#include "cli/render/terminal/table.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t column_gap = 2;

std::size_t width_of(const Cell& spans) {
  const auto starts_character = [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; };
  std::size_t width = 0;
  for (const Span& span : spans) width += std::ranges::count_if(printable(span.text), starts_character);
  return width;
}

}  // namespace

std::string render_table(const std::vector<Row>& rows, const Style& style) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      for (const Span& span : row[column]) line += style.paint(span.colour, span.text);
      line.append(widths[column] - width_of(row[column]) + column_gap, ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

}  // namespace jobflow::cli
