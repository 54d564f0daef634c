// What an edit of the spec does to the steps of a flow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jobflow::plan {

inline constexpr std::string_view rerun_raised = "its rerun was raised";

struct Change {
  enum class Kind : std::uint8_t {
    Added,
    Restored,  // put back with its record, so it does not run again
    Removed,
    Rerun,
    Outdated,   // stale, and left alone
    Unskipped,  // was skipped, and runs after all
    Cancelled,  // by `stop`, a timeout, or a policy that the edit changed
  };

  Kind kind = Kind::Added;
  std::string step;
  std::string cause;         // follows "because": "its patch changed", "b reruns". May be empty.
  bool cancels_job = false;  // a live job is deleted
  std::size_t items = 0;     // how many of the step's items it is about. 0: the step as a whole.
  bool operator==(const Change&) const = default;
};

// Appends the change. If it is about items, and the list ends with changes of the same step, it is merged into one of
// those that has the same kind and cause.
void add_change(std::vector<Change>& changes, Change change);
// "train", or "2 items of train".
std::string subject_of(const Change& change);

// "added x; rerunning b because its patch changed, d because b reruns". Names a few steps of each kind.
std::string summarize(const std::vector<Change>& changes);

}  // namespace jobflow::plan
