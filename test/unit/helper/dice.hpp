// Random texts for round trips. A seed always gives the same ones.
#pragma once

#include <random>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::testing {

class TextDice {
 public:
  explicit TextDice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t end) { return engine_() % end; }

  // Up to `most` of the pieces, one after another.
  std::string text(const std::vector<std::string_view>& pieces, std::size_t most) {
    std::string result;
    for (std::size_t count = below(most + 1); count > 0; --count) result += pieces.at(below(pieces.size()));
    return result;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace jobflow::testing
