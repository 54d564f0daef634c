// Nodes that are taken out lowest first. It takes a few bytes for each, where a std::set would take forty.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

class NodeSet {
 public:
  explicit NodeSet(NodeIndex nodes) : contains_(nodes) {}

  bool empty() const { return heap_.empty(); }

  void insert(NodeIndex index) {
    if (!contains_[index]) heap_.push(index);
    contains_[index] = true;
  }

  NodeIndex take_first() {
    const NodeIndex first = heap_.top();
    heap_.pop();
    contains_[first] = false;
    return first;
  }

 private:
  std::priority_queue<NodeIndex, std::vector<NodeIndex>, std::greater<>> heap_;
  std::vector<bool> contains_;
};

}  // namespace jobflow::plan
