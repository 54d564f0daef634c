#include "base/memo.hpp"

#include <catch2/catch.hpp>

namespace jobflow {

TEST_CASE("A memo makes a repeated text's value once, and never answers with another text's") {
  Memo<std::string> memo;
  int made = 0;
  const auto doubled = [&](const std::string& text) {
    return memo.get(text, [&] {
      ++made;
      return text + text;
    });
  };
  CHECK(doubled("a") == "aa");
  CHECK(doubled("a") == "aa");
  CHECK(made == 1);

  // Far more than it has room for.
  for (int number = 0; number < 2000; ++number) {
    const std::string text = std::to_string(number % 700);
    REQUIRE(doubled(text) == text + text);
  }
  CHECK(doubled("").empty());

  made = 0;
  const std::string too_long_to_keep(1000, 'x');
  CHECK(doubled(too_long_to_keep) == doubled(too_long_to_keep));
  CHECK(made == 2);
}

}  // namespace jobflow
