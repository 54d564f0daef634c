// How much detail for human readers a status holds. A large flow leaves some out, so that it fits in its object.
#pragma once

#include <set>

#include "model/status.hpp"

namespace jobflow::store {

// Each level leaves out more than the one before.
enum class Detail : std::uint8_t {
  Full,
  Brief,       // no histories, and no words on steps that just wait for their targets
  Lean,        // no jobStatusList, no times of steps, and messages only for the first few troubles
  Bare,        // no job lists, and nothing that can be derived
  RecordOnly,  // no steps
};

// The items whose messages a status shows. The record stores the messages of no other items.
using ExplainedItems = std::set<model::NodeId>;

// Decides whose messages are kept. It counts as it goes, so ask it once for each step and listed item, in order.
class MessageBudget {
 public:
  explicit MessageBudget(Detail detail) : detail_(detail) {}

  bool keeps(const model::NodeRecord& node) {
    constexpr std::size_t max_items_explained = 100;
    if (!node.is_item() || (node.details.message.empty() && !node.details.block)) return has_room_for(node);
    return items_.size() < max_items_explained && has_room_for(node) && items_.insert(node.id).second;
  }
  const ExplainedItems& items() const { return items_; }

 private:
  bool has_room_for(const model::NodeRecord& node) {
    constexpr std::size_t max_troubles_explained = 20;
    if (detail_ <= Detail::Brief) return true;
    const model::StepState state = model::shown_state(node);
    const bool trouble = state == model::StepState::Failed || state == model::StepState::Blocked || node.stuck();
    // A failed item whose message was not kept must not use up the room of one that has its message.
    const bool has_words = !node.is_item() || !node.details.message.empty() || node.details.block;
    return detail_ != Detail::RecordOnly && trouble && has_words && ++troubles_ <= max_troubles_explained;
  }

  Detail detail_;
  std::size_t troubles_ = 0;
  ExplainedItems items_;
};

inline constexpr std::size_t max_message_bytes = 1000;

}  // namespace jobflow::store
