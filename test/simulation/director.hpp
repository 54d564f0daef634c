// Moves a history along: the weather, the waits between actions, and restarts of the operator.
#pragma once

#include "simulation/world/deployment.hpp"

namespace jobflow::simulation {

class Director {
 public:
  Director(Network& network, Deployment& deployment) : network_(network), deployment_(deployment) {}

  void draw_weather();
  void wait(Duration time);
  // Often the very instant after the operator sends a write, or after anything changes.
  void wait_for_a_moment();
  // Deposes, drains, or calls `kill`.
  void restart(const std::function<void()>& kill);
  // Ends the faults, and waits until nothing changes any more.
  void come_to_rest();
  // Whether nothing is written or changed for longer than any wait takes.
  bool stays_silent();

 private:
  void wait(Duration longest, const std::function<bool()>& done);

  Network& network_;
  Deployment& deployment_;
  Stage& stage_ = network_.stage;
  Dice& dice_ = stage_.dice;
};

}  // namespace jobflow::simulation
