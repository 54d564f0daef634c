#include "controller/cache/seen_edits.hpp"

#include <utility>

#include "store/edit_entry.hpp"

namespace jobflow::controller {

bool SeenEdits::note(const json::Value& flow, model::Time now, std::size_t limit) {
  if (json::integer(json::at(flow, "metadata", "generation")).value_or(0) <= latest_generation()) return false;
  edits_.push_back(edits_.empty() ? store::edit_of(flow) : store::edit_of(flow, edits_.back(), now));
  if (edits_.size() > limit) {
    edits_.erase(edits_.begin());
    is_first_taken_ = false;
  }
  return true;
}

std::int64_t SeenEdits::latest_generation() const {
  return edits_.empty() ? 0 : std::get<store::EditHistory>(edits_.back().content).generation;
}

std::vector<store::HistoryEntry> SeenEdits::take(std::string summary) {
  std::get<store::EditHistory>(edits_.back().content).summary = std::move(summary);
  std::vector<store::HistoryEntry> taken = std::exchange(edits_, {edits_.back()});
  if (std::exchange(is_first_taken_, true) && taken.size() > 1) taken.erase(taken.begin());
  return taken;
}

}  // namespace jobflow::controller
