// How much of what is only for readers a status holds.
#pragma once

#include "model/status.hpp"

namespace jobflow::store {

// Each level sheds more.
enum class Detail : std::uint8_t {
  Full,
  Brief,       // no histories, and no words on steps that just wait for their targets
  Lean,        // no jobStatusList, no times of steps, and messages only for the first few troubles
  Bare,        // no job lists, and nothing that can be derived
  RecordOnly,  // no steps
};

// Decides whose messages are kept. Ask it once for each step, in order.
class MessageBudget {
 public:
  explicit MessageBudget(Detail detail) : detail_(detail) {}

  bool keeps(const model::NodeRecord& node) {
    constexpr std::size_t max_troubles_explained = 20;
    constexpr std::size_t max_items_explained = 100;
    if (detail_ <= Detail::Brief && !node.is_item()) return true;
    if (detail_ <= Detail::Brief) return node.details.message.empty() && !node.details.block ? true : ++items_ <= max_items_explained;
    const model::StepState state = model::shown_state(node);
    const bool trouble = state == model::StepState::Failed || state == model::StepState::Blocked || node.stuck();
    return detail_ != Detail::RecordOnly && trouble && ++troubles_ <= max_troubles_explained;
  }

 private:
  Detail detail_;
  std::size_t troubles_ = 0;
  std::size_t items_ = 0;
};

inline constexpr std::size_t max_message_bytes = 1000;

}  // namespace jobflow::store
