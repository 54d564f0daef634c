// What an edit of the spec does to the steps of a flow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jobflow::plan {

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
  bool operator==(const Change&) const = default;
};

// "added x; rerunning b because its patch changed, d because b reruns". Names a few steps of each kind.
std::string summarize(const std::vector<Change>& changes);

}  // namespace jobflow::plan
