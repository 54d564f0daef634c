#include "helper/instructions.hpp"

#include <catch2/catch.hpp>

#include "unit/helper/dice.hpp"

namespace jobflow::helper {
namespace {

TEST_CASE("instructions survive their trip as arguments, even where a text looks like a flag") {
  const unsigned seed = GENERATE(range(0U, 200U));
  INFO("seed " << seed);
  testing::TextDice dice(seed);
  const auto word = [&] { return dice.text({"--", "--folder", "--input", "--restarts", "run", " ", "/é", "\n"}, 2); };
  Instructions given{.verb = static_cast<Verb>(dice.below(7)),
                     .message_path = word(),
                     .message_limit = word(),
                     .install_path = word(),
                     .signal_folder = word(),
                     .endpoint = word(),
                     .sole_pod = dice.below(2) == 0,
                     .restarts = dice.below(2) == 0,
                     .may_restart = dice.below(2) == 0};
  while (dice.below(2) == 0) given.outputs.push_back({word(), word()});
  while (dice.below(2) == 0) given.inputs.push_back({word(), word(), word()});
  while (dice.below(2) == 0) given.artifacts.push_back({word(), word(), word()});
  while (dice.below(2) == 0) given.folders.push_back(word());
  while (dice.below(2) == 0) given.command.push_back(word());
  CHECK(from_arguments(to_arguments(given)) == given);
}

TEST_CASE("bad arguments are named") {
  using Words = std::vector<std::string>;
  CHECK_THROWS_WITH(from_arguments(Words{"dance", "--"}), "unknown verb dance");
  CHECK_THROWS_WITH(from_arguments(Words{"run", "--fast", "--"}), "unknown flag --fast");
  CHECK_THROWS_WITH(from_arguments(Words{"run", "--input", "step", "--"}), "the arguments end too early");
  CHECK_THROWS_WITH(from_arguments(Words{}), "the arguments end too early");
}

}  // namespace
}  // namespace jobflow::helper
