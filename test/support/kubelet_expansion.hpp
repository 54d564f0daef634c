// What the kubelet makes of a variable, a command or an argument.
#pragma once

#include <string>
#include <string_view>

namespace jobflow::testing {

// As if every variable were set, and to "?".
inline std::string expanded_by_kubelet(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t end = text.starts_with("$(") ? text.find(')') : std::string_view::npos;
    result += end == std::string_view::npos ? text.front() : '?';
    text.remove_prefix(end != std::string_view::npos ? end + 1 : 1 + static_cast<std::size_t>(text.starts_with("$$")));
  }
  return result;
}

}  // namespace jobflow::testing
