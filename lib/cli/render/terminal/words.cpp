#include "cli/render/terminal/words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/time.hpp"

namespace jobflow::cli {

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string name_list(std::span<const std::string> names, std::size_t limit) {
  if (names.size() <= limit) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{} and {} more", fmt::join(names.first(limit), ", "), names.size() - limit);
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return is_alphanumeric(letter) || std::string_view("-_./").find(letter) != std::string_view::npos;
  };
  if (std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::string byte_size(std::uint64_t bytes) {
  constexpr double step = 1024;
  auto amount = static_cast<double>(bytes);
  std::string text = fmt::format("{} B", bytes);
  for (const char* unit : {"KiB", "MiB", "GiB", "TiB"}) {
    amount /= step;
    if (amount >= 1) text = fmt::format("{:.1f} {}", amount, unit);
  }
  return text;
}

std::string timestamp(model::Time time) {
  return format_time(std::chrono::floor<std::chrono::seconds>(time));
}

// This machine's clock may be behind the cluster's.
std::string elapsed(model::Time start, model::Time end) {
  return format_duration(std::chrono::floor<std::chrono::seconds>(std::max(end, start) - start));
}

}  // namespace jobflow::cli
