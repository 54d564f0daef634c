// The nodes that could start, and which of them get the slots that `parallelism` leaves.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

class ReadyQueue {
 public:
  explicit ReadyQueue(const Nodes& nodes) : nodes_(nodes), places_(nodes.size(), queue_.end()) {}

  void add(const Pass& pass, NodeIndex index);
  void remove(NodeIndex index);
  bool contains(NodeIndex index) const;

  // Names the next few starts in the plan.
  void select(Pass& pass, const Counters& counters) const;
  // All nodes for which there is a slot.
  std::set<NodeIndex> with_slot(const Pass& pass, const Counters& counters) const;

 private:
  // A step that overlaps its targets is exempt from `parallelism`. Creates that were refused are tried rarely, so they
  // queue apart and hold up no others.
  enum class Line : std::uint8_t { Exempt, ExemptRefused, Limited, LimitedRefused };
  static constexpr std::array lines = {Line::Exempt, Line::ExemptRefused, Line::Limited, Line::LimitedRefused};

  struct Place {
    Line line;
    model::Time due;   // so that refused creates take turns
    GroupIndex group;  // so that steps start in the order of the spec
    NodeIndex node;

    auto operator<=>(const Place&) const = default;
  };

  // Offers the free slots in order. `take` returns false for a node that ends the walk of its line.
  void offer_slots(const Pass& pass, const Counters& counters, const std::function<bool(Line, NodeIndex)>& take) const;

  const Nodes& nodes_;
  std::set<Place> queue_;
  std::vector<std::set<Place>::const_iterator> places_;  // by node
};

}  // namespace jobflow::plan
