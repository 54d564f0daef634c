// The generations of one flow's spec that the watch has shown, until the history takes them. A spec is saved only once
// an edit replaces it, so a flow that is never edited costs no request.
#pragma once

#include <vector>

#include "store/history_entry.hpp"

namespace jobflow::controller {

class SeenEdits {
 public:
  // Returns whether the generation is new. Past `limit` generations, the oldest is dropped.
  bool note(const json::Value& flow, model::Time now, std::size_t limit);

  // 0 before the first.
  std::int64_t latest_generation() const;
  bool has_news() const { return edits_.size() > 1; }
  // Returns the latest generation, which gets `summary`, after those before it that have not been taken.
  std::vector<store::HistoryEntry> take(std::string summary);

 private:
  std::vector<store::HistoryEntry> edits_;  // the last stays after it is taken, for the next to be compared with
  bool is_first_taken_ = false;
};

}  // namespace jobflow::controller
