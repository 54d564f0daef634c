#include "admission/warnings.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace jobflow::admission {

void Warnings::add(std::string_view line) {
  constexpr std::size_t room_for_the_count = 64;
  std::string safe = shorten(printable(line), max_line_bytes);
  if (left_out_ > 0 || bytes_ + safe.size() + room_for_the_count > max_total_bytes) {
    ++left_out_;
    return;
  }
  bytes_ += safe.size();
  lines_.push_back(std::move(safe));
}

void Warnings::add_some(std::span<const std::string> lines, std::string_view plural) {
  constexpr std::size_t most_lines = 6;
  const std::size_t listed = lines.size() <= most_lines ? lines.size() : most_lines - 1;
  for (const std::string& line : lines.first(listed)) add(line);
  if (listed < lines.size()) add(fmt::format("and {} more {}", lines.size() - listed, plural));
}

std::vector<std::string> Warnings::lines() const {
  std::vector<std::string> result = lines_;
  if (left_out_ > 0) result.push_back(fmt::format("warnings that did not fit: {}", left_out_));
  return result;
}

}  // namespace jobflow::admission
