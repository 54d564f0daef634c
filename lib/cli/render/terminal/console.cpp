#include "cli/render/terminal/console.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/system.hpp"
#include "base/text.hpp"

namespace jobflow::cli {
namespace {

bool understands_escapes(int descriptor) {
  return isatty(descriptor) != 0 && environment("TERM") != "dumb";
}

Style style_for(int descriptor) {
  return {.coloured = understands_escapes(descriptor) && environment("NO_COLOR").empty()};
}

}  // namespace

Console::Console()
    : terminal_(isatty(STDOUT_FILENO) != 0),
      redraws_(understands_escapes(STDOUT_FILENO)),
      style_(style_for(STDOUT_FILENO)),
      error_style_(style_for(STDERR_FILENO)) {}

std::size_t Console::height() const {
  constexpr std::size_t usual_height = 24;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 ? size.ws_row : usual_height;
}

void Console::print(std::string_view text) const {
  if (transcript_ != nullptr) {
    *transcript_ += text;
    return;
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
}

void Console::show_progress(std::string_view line) const {
  if (transcript_ != nullptr || !understands_escapes(STDERR_FILENO)) return;
  print_diagnostics(printable(line));
  shows_progress_ = true;
}

void Console::print_diagnostics(std::string_view text) const {
  if (std::exchange(shows_progress_, false)) print_diagnostics("\r\x1b[K");
  if (transcript_ != nullptr) {
    *transcript_ += text;
    return;
  }
  std::fwrite(text.data(), 1, text.size(), stderr);
}

void Console::note(std::string_view message) const {
  print_diagnostics(error_style_.paint(Colour::Dim, message) + '\n');
}

void Console::warn(std::string_view message) const {
  print_diagnostics(fmt::format("{} {}\n", error_style_.paint(Colour::Yellow, "Warning:"), printable(message)));
}

void Console::error(std::string_view message) const {
  print_diagnostics(fmt::format("{} {}\n", error_style_.paint(Colour::Red, "error:"), printable(message)));
}

}  // namespace jobflow::cli
