// The processes of the real operator: a leader, and perhaps a standby.
#pragma once

#include <memory>

#include "controller/controller.hpp"
#include "simulation/world/network.hpp"

namespace jobflow::simulation {

class Deployment {
 public:
  Deployment(Network& network, net::NetworkProbe& probe) : network_(network), probe_(probe) {}

  bool has_leader() const { return leader_ != nullptr; }
  // The standby takes over if there is one, with whatever its caches hold.
  void elect();
  // Each of these ends the leader, if there is one, and elects another a while later.
  void kill();
  void depose();
  void stop_gracefully();

 private:
  struct Process {
    Process(Network& network, net::NetworkProbe& probe)
        : connection(network),
          controller(connection, network.stage.loop, probe,
                     {.kept_reconcilers = network.stage.dice.one_of<std::size_t>({0, 64})}) {}

    Connection connection;
    controller::Controller controller;
  };

  void elect_later();

  Network& network_;
  net::NetworkProbe& probe_;
  Stage& stage_ = network_.stage;
  std::shared_ptr<Process> leader_;
  std::shared_ptr<Process> standby_;
  Agenda agenda_{stage_.loop};
};

}  // namespace jobflow::simulation
