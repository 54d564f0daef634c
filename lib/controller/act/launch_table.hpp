// Holds each node's launch, which is what this process is doing about the node's next job. It also notes which launches
// have changed, so that the next pass looks at those nodes.
#pragma once

#include <utility>

#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class LaunchTable {
 public:
  const plan::Launches& all() const { return launches_; }

  // Returns null unless the node has a launch for this very attempt.
  const plan::Launch* find(model::NodeId node, model::Attempt attempt) const {
    const auto found = launches_.find(node);
    return found != launches_.end() && found->second.attempt == attempt ? &found->second : nullptr;
  }

  plan::Launch& at(model::NodeId node) { return launches_.at(node); }

  bool is_creating(model::NodeId node) const {
    const auto found = launches_.find(node);
    return found != launches_.end() && found->second.state == plan::Launch::State::Creating;
  }

  plan::Launch& enter(model::NodeId node, model::Attempt attempt, plan::Launch::State state) {
    changed_.push_back(node);
    plan::Launch& launch = launches_[node];
    if (launch.attempt != attempt) launch = {.attempt = attempt};
    launch.state = state;
    launch.retry_at = {};
    return launch;
  }

  void erase(model::NodeId node) {
    changed_.push_back(node);
    launches_.erase(node);
  }

  std::vector<model::NodeId> take_changed() { return std::exchange(changed_, {}); }

 private:
  plan::Launches launches_;
  std::vector<model::NodeId> changed_;
};

}  // namespace jobflow::controller
