#include "cli/pods/report_filter.hpp"

#include <algorithm>
#include <utility>

#include "helper/report.hpp"

namespace jobflow::cli {

std::string ReportFilter::feed(std::string_view piece) {
  std::string text;
  while (!piece.empty()) {
    const std::size_t rest_of_line = line_ == Line::Undecided ? 1 : std::min(piece.find('\n'), piece.size() - 1) + 1;
    const std::string_view part = piece.substr(0, rest_of_line);
    piece.remove_prefix(part.size());
    if (line_ == Line::Kept) text += part;
    if (line_ == Line::Undecided) {
      start_ += part;
      text += decide();
    }
    if (part.ends_with('\n')) line_ = Line::Undecided;
  }
  return text;
}

std::string ReportFilter::finish() {
  return std::exchange(empty_line_, {}) + std::exchange(start_, {});
}

std::string ReportFilter::decide() {
  constexpr std::size_t longest_timestamp = 40;
  std::string_view words = start_;
  if (has_timestamps_) {
    const std::size_t space = words.find(' ');
    if (space == std::string_view::npos && !words.ends_with('\n') && words.size() < longest_timestamp) return {};
    if (space != std::string_view::npos) words.remove_prefix(space + 1);
  }
  if (words == "\n") return std::exchange(empty_line_, std::exchange(start_, {}));
  if (!helper::log_line_start.starts_with(words)) {
    line_ = Line::Kept;
    return finish();
  }
  if (words == helper::log_line_start) {
    line_ = Line::Dropped;
    start_.clear();
    empty_line_.clear();
  }
  return {};
}

}  // namespace jobflow::cli
