// What an edit of the spec does to the steps of a flow.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/flow.hpp"
#include "model/record.hpp"
#include "model/status.hpp"

namespace jobflow::plan {

struct Change {
  enum class Kind : std::uint8_t {
    Added,
    Restored,  // put back with its record, so it does not run again
    Removed,
    Rerun,
    Outdated,   // stale, and left alone
    Unskipped,  // was skipped, and runs after all
    Cancelled,  // by a policy that the edit changed
  };

  Kind kind = Kind::Added;
  std::string step;
  std::string cause;         // follows "because": "its patch changed", "b reruns". May be empty.
  bool cancels_job = false;  // a live job is deleted

  bool operator==(const Change&) const = default;
};

struct Edit {
  std::vector<Change> changes;  // steps that it does not name are kept as they are
  // Not empty if the edit is not applied: `updatePolicy: Reject` forbids it, or its record would not fit. `changes`
  // then says what it would have done.
  model::Errors refusals;
};

// What the operator does when it sees `flow`, which must be valid and have the generation that it will be stored with.
// `record` and `volcano` come from the stored status. `jobs` are the flow's, if the caller knows them: they bring a
// lagging record up to date.
Edit preview(const model::Flow& flow, std::optional<model::Record> record, const model::VolcanoStatus& volcano,
             const std::vector<model::Job>* jobs = nullptr);

// "added x; rerunning b because its patch changed, d because b reruns". Names a few steps of each kind.
std::string summarize(const std::vector<Change>& changes);

}  // namespace jobflow::plan
