// The nodes that could start, and which of them get the slots that `parallelism` leaves.
#pragma once

#include <array>
#include <functional>
#include <set>

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

class ReadyQueue {
 public:
  explicit ReadyQueue(const Counters& counters) : counters_(counters) {}

  void add(const Pass& pass, const Node& node);
  void remove(const Node& node);
  bool contains(const Node& node) const;

  // Returns a step whose backlog is among the next few starts, so that its items need nodes first, or null.
  const Group* backlog_in_turn(const Pass& pass) const;
  // Names the next few starts in the plan.
  void select(Pass& pass) const;
  // All nodes for which there is a slot.
  std::set<const Node*> with_slot(const Pass& pass) const;

 private:
  // A step that overlaps its targets is exempt from `parallelism`. Creates that were refused are tried rarely, so they
  // queue apart and hold up no others.
  enum class Line : std::uint8_t { Exempt, ExemptRefused, Limited, LimitedRefused };
  static constexpr std::array lines = {Line::Exempt, Line::ExemptRefused, Line::Limited, Line::LimitedRefused};

  struct Place {
    Line line;
    model::Time due;        // so that refused creates take turns
    model::StepIndex step;  // so that steps start in the order of the spec
    Position position;

    auto operator<=>(const Place&) const = default;
  };
  using Queue = std::map<Place, const Node*>;

  // Offers the free slots to the queued nodes in order. If `take` returns false, the rest of that line is passed over.
  void offer_slots(const Pass& pass, const std::function<bool(Line, const Node&)>& take) const;
  // Offers slots to as many nodes as one plan can start, and sets `awaits_save` or `more_starts` if others had to wait.
  void offer_next_slots(const Pass& pass, Plan& plan, const std::function<void(const Node&)>& take) const;

  const Counters& counters_;
  Queue queue_;
  std::vector<Queue::const_iterator> places_;  // by Node::index
  std::size_t backlogs_ = 0;
};

}  // namespace jobflow::plan
