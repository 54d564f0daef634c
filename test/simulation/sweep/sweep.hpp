// A pipeline that fans out, as its author means it: prepare, then train for each item, score for each of those, pick.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "json/json.hpp"
#include "simulation/dice.hpp"

namespace jobflow::simulation {

// Each waits for the one before it, of those that a sweep has.
enum SweepStep : std::uint8_t { Prepare, Train, Score, Pick };
inline constexpr std::array<std::string_view, 4> sweep_step_names = {"prepare", "train", "score", "pick"};

struct Sweep {
  enum class Source : std::uint8_t { Items, Matrix, Count, Output };
  struct Step {
    bool exists = true;
    int version = 0;  // part of its definition
    int rerun = 0;
    int retry = 0;
    int parallelism = 500;
    int max_failures = 0;
  };

  static Sweep invent(Dice& dice, int size);
  Sweep edited(Dice& dice) const;

  // As the variable FROM_item tells them. Sorted, and each once.
  std::vector<std::string> items() const;
  // The step whose items `pick` waits for.
  SweepStep last_fan_out() const { return steps[Score].exists ? Score : Train; }
  void write(json::Editor spec) const;

  Source source = Source::Items;
  std::vector<int> values;  // of a count, only how many there are matters
  std::array<Step, 4> steps;
  bool uses_results = false;  // `pick` does
  bool deletes_succeeded = false;
  int retry_limit = 0;
  std::string_view on_failure = "Continue";
};

}  // namespace jobflow::simulation
