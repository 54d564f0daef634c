// Writes to standard output and standard error, and knows what the terminal can do.
#pragma once

#include <cstddef>
#include <string_view>

#include "cli/render/terminal/style.hpp"

namespace jobflow::cli {

class Console {
 public:
  Console();
  // All that is printed goes to the end of `transcript`, as plain text.
  explicit Console(std::string& transcript) : terminal_(false), redraws_(false), transcript_(&transcript) {}

  const Style& style() const { return style_; }
  const Style& error_style() const { return error_style_; }
  bool is_terminal() const { return terminal_; }
  // The terminal can move its cursor.
  bool can_redraw() const { return redraws_; }
  std::size_t height() const;

  // These two take text that is already safe to show. The first throws if it cannot be written.
  void print(std::string_view text) const;
  void print_diagnostics(std::string_view text) const;
  // Each of these prints one line of any text to standard error.
  void note(std::string_view message) const;
  void warn(std::string_view message) const;
  void error(std::string_view message) const;
  // Shows the line only if standard error is a terminal. The next such line, or any diagnostic, takes its place.
  void show_progress(std::string_view line) const;

 private:
  bool terminal_;
  bool redraws_;
  Style style_;
  Style error_style_;
  mutable bool shows_progress_ = false;
  std::string* transcript_ = nullptr;
};

}  // namespace jobflow::cli
