#include "simulation/world/deployment.hpp"

namespace jobflow::simulation {

void Deployment::elect() {
  stage_.trace("operator", "{} leads", standby_ ? "the standby" : "a new process");
  leader_ = standby_ ? std::move(standby_) : std::make_shared<Process>(network_, probe_);
  leader_->connection.leading = true;
  leader_->controller.lead([&connection = leader_->connection] { return connection.leading; });
  if (stage_.dice.percent(30)) standby_ = std::make_shared<Process>(network_, probe_);
}

void Deployment::elect_later() {
  agenda_.after(stage_.dice.rarely_up_to(20s), [this] { elect(); });
}

void Deployment::kill() {
  if (!leader_) return;
  stage_.trace("operator", "is killed");
  leader_.reset();
  elect_later();
}

// It lives on for a while, and must write nothing more.
void Deployment::depose() {
  if (!leader_) return;
  stage_.trace("operator", "loses its lease");
  leader_->connection.leading = false;
  agenda_.after(stage_.dice.up_to(5s), [deposed = std::move(leader_)] {});
  elect_later();
}

void Deployment::stop_gracefully() {
  if (!leader_) return;
  stage_.trace("operator", "drains");
  const auto exit = [this, process = std::weak_ptr(leader_)] {
    if (leader_ == process.lock()) kill();
  };
  leader_->controller.drain([this, exit] { agenda_.after(0s, exit); });
  agenda_.after(5s, exit);
}

}  // namespace jobflow::simulation
