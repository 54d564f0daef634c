// Invents specs, and edits to them.
#pragma once

#include <array>

#include "simulation/dice.hpp"
#include "simulation/user/spec.hpp"

namespace jobflow::simulation {

// Few enough that names come back. Some make a job's name need a hash.
inline constexpr std::array<std::string_view, 8> step_names = {
    "a", "b", "c", "d", "e", "f", "g.1", "h-whose-name-is-too-long-for-the-name-of-a-pod-to-hold-it"};

class Author {
 public:
  Author(Dice& dice, bool has_volcano) : dice_(dice), has_volcano_(has_volcano) {}

  // Until this is called, specs have only the fields of Volcano's stock CRD.
  void use_added_fields();

  Spec invent();
  Spec edit(Spec spec);
  // Valid, and with nothing that keeps the flow from ending.
  static Spec mend(Spec spec);

 private:
  // Each history draws how often it uses a feature, so that some are plain and some have it all.
  bool sometimes(int fondness) { return dice_.percent(fondness); }
  std::optional<std::string> unused_name(const Spec& spec);
  Names some_steps(const Spec& spec);
  void draw_definition(Step& step);
  void draw_condition(Step& step);
  void draw_values(Spec& spec);
  void draw_controls(Spec& spec);
  void draw_retries(Spec& spec);
  void draw_policy(Spec& spec);
  Rule draw_rule(const Spec& spec);
  void add_step(Spec& spec);
  void add_follower_of_skip(Spec& spec);
  void add_edge(const Spec& spec, Step& step);
  void remove_step(Spec& spec, const std::string& name);
  void change_step(Spec& spec, Step& step);
  void change(Spec& spec);

  Dice& dice_;
  const bool has_volcano_;
  bool added_fields_ = false;
  int conditions_ = 0;
  int sources_ = 0;
  int values_ = 0;
  int controls_ = 0;
  int policies_ = 0;
  std::vector<Spec> earlier_;
  std::vector<Step> removed_;
};

}  // namespace jobflow::simulation
