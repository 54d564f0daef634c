// When each node has to be looked at again.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "model/run.hpp"
#include "model/spec.hpp"

namespace jobflow::plan {

class Timers {
 public:
  // Of several times for one node, the earliest counts.
  void set(model::NodeId node, model::Time time) {
    const auto [entry, is_new] = times_.try_emplace(node, time);
    if (!is_new && entry->second <= time) return;
    queue_.erase({std::exchange(entry->second, time), node});
    queue_.emplace(time, node);
  }

  void clear(model::NodeId node) {
    if (const auto entry = times_.extract(node)) queue_.erase({entry.mapped(), node});
  }

  std::optional<std::pair<model::Time, model::NodeId>> first() const {
    return queue_.empty() ? std::nullopt : std::optional(*queue_.begin());
  }

 private:
  std::map<model::NodeId, model::Time> times_;
  std::set<std::pair<model::Time, model::NodeId>> queue_;
};

}  // namespace jobflow::plan
