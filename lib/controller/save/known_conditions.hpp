// Remembers just enough of a flow's last conditions to tell what has changed since.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/status.hpp"

namespace jobflow::controller {

class KnownConditions {
 public:
  enum class Change : std::uint8_t { None, Note, Truth };

  void assign(std::span<const model::Condition> conditions) {
    known_.resize(conditions.size());
    std::ranges::transform(conditions, known_.begin(), [](const model::Condition& each) {
      return Known{each.since, hash_of(each.note), hash_of(each.type), each.holds};
    });
  }

  // Returns what has changed in the condition. If its truth has not, it gets its earlier transition time back.
  Change carry_over(model::Condition& condition) const {
    const auto old = std::ranges::find(known_, hash_of(condition.type), &Known::type);
    if (old == known_.end() || old->holds != condition.holds) return Change::Truth;
    condition.since = old->since;
    return old->note == hash_of(condition.note) ? Change::None : Change::Note;
  }

 private:
  struct Known {
    model::Time since;
    std::uint32_t note = 0;
    std::uint32_t type = 0;
    bool holds = false;
  };

  static std::uint32_t hash_of(const std::string& text) { return std::hash<std::string>()(text); }
  static std::uint32_t hash_of(const model::Note& note) { return hash_of(note.reason) * 31 + hash_of(note.message); }

  std::vector<Known> known_;
};

}  // namespace jobflow::controller
