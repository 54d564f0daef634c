#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace jobflow::simulation {

// The operator broke a rule. It ends the history.
struct Breach : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class... Args>
void require(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
  if (!holds) throw Breach(fmt::format(otherwise, std::forward<Args>(args)...));
}

}  // namespace jobflow::simulation
