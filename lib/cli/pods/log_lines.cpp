#include "cli/pods/log_lines.hpp"

#include <utility>

#include "base/text.hpp"

namespace jobflow::cli {
namespace {

// Bounds memory: a longer line is broken.
constexpr std::size_t longest_line = std::size_t{1} << 20U;

// The length of the sequence such as ESC[1;31m that `text` starts with, or 0.
std::size_t colour_length(std::string_view text) {
  if (!text.starts_with("\x1b[")) return 0;
  const std::size_t end = text.find_first_not_of("0123456789;", 2);
  return end != std::string_view::npos && text[end] == 'm' ? end + 1 : 0;
}

std::string defused(std::string_view line) {
  std::string safe;
  std::string run;
  while (!line.empty()) {
    const std::size_t colour = colour_length(line);
    if (line.front() == '\t') {
      safe += printable(std::exchange(run, {})) + '\t';
    } else if (colour == 0) {
      run += line.front();
    }
    line.remove_prefix(colour > 0 ? colour : 1);
  }
  return safe + printable(run);
}

}  // namespace

LogLines::LogLines(std::string prefix, bool for_terminal, bool has_timestamps)
    : filter_(has_timestamps), prefix_(std::move(prefix)), for_terminal_(for_terminal) {}

std::string LogLines::feed(std::string_view piece) {
  return format(filter_.feed(piece));
}

std::string LogLines::format(std::string_view piece) {
  if (prefix_.empty() && !for_terminal_) return std::string(piece);
  std::string text;
  for (const char letter : piece) {
    // A progress bar returns the carriage to overwrite its line. Each of its states gets a line instead.
    const bool returns = for_terminal_ && letter == '\r';
    if (returns) {
      if (!line_.empty()) text += take_line();
    } else if (letter == '\n') {
      if (!after_return_) text += take_line();
    } else {
      line_ += letter;
      if (line_.size() >= longest_line) text += take_line();
    }
    after_return_ = returns;
  }
  return text;
}

std::string LogLines::finish() {
  const std::string rest = format(filter_.finish());
  return line_.empty() ? rest : rest + take_line();
}

std::string LogLines::take_line() {
  const std::string line = std::exchange(line_, {});
  return prefix_ + (for_terminal_ ? defused(line) : line) + '\n';
}

}  // namespace jobflow::cli
