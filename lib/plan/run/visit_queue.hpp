// The nodes that the scheduler has to look at. Targets come out first, and a step's items before its head.
#pragma once

#include <queue>

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

class VisitQueue {
 public:
  bool empty() const { return in_order_.empty() && others_.empty(); }

  void insert(const Node& node) {
    if (node.index >= contains_.size()) contains_.resize(2 * std::size_t{node.index} + 1);
    if (contains_[node.index]) return;
    contains_[node.index] = true;
    const Entry entry{std::uint64_t{node.group.rank} << 32U | node.position, &node};
    if (in_order_.empty() || in_order_.back() < entry) return in_order_.push_back(entry);
    others_.push(entry);
  }

  const Node& take_first() {
    const bool is_in_order = others_.empty() || (!in_order_.empty() && in_order_[taken_] < others_.top());
    const Node& first = *(is_in_order ? in_order_[taken_++] : others_.top()).second;
    if (!is_in_order) others_.pop();
    if (taken_ == in_order_.size()) {
      in_order_.clear();
      taken_ = 0;
    }
    contains_[first.index] = false;
    return first;
  }

 private:
  using Entry = std::pair<std::uint64_t, const Node*>;

  std::vector<Entry> in_order_;  // a whole flow is queued in its order, and then needs no sorting
  std::size_t taken_ = 0;        // how many of those have come out
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> others_;
  std::vector<bool> contains_;
};

}  // namespace jobflow::plan
