// What a flow's status tells its readers, beyond the record.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/record/record.hpp"

namespace jobflow::model {

enum class StepState : std::uint8_t { Waiting, Blocked, Pending, Running, Succeeded, Failed, Skipped, Cancelled };

std::string_view to_string(StepState state);
std::string_view to_string(Phase phase);
std::string_view to_string(Outcome outcome);
std::string_view to_string(PodPhase phase);

// The state as far as the record alone tells. A live job counts as Running, even if it is still pending.
StepState shown_state(const NodeRecord& node);

struct ItemsStatus;

// The status of a step, or of one of its items.
struct StepStatus {
  NodeId node = 0;
  StepState state = StepState::Waiting;
  Note note;
  const Job* job = nullptr;                  // the job of its latest attempt; valid only while the status is written
  std::string approval;                      // the approval token that it waits for, if any
  std::shared_ptr<const ItemsStatus> items;  // null unless the step fans out
};

struct ItemStatus {
  std::string label;
  StepStatus status;
};

struct ItemCounts {
  std::size_t total = 0;
  std::size_t succeeded = 0;
  std::size_t failed = 0;
  std::size_t running = 0;        // includes Pending items
  std::size_t skipped = 0;        // includes Cancelled items
  std::size_t done = 0;           // as the flow's progress counts them
  bool template_changed = false;  // some item was made from an older version of the JobTemplate
  bool templates_differ = false;  // the items were not all made from the same version

  // The counts that a status shows, each with the name of its field.
  std::array<std::pair<std::string_view, std::size_t>, 5> shown() const {
    return {
        {{"total", total}, {"succeeded", succeeded}, {"failed", failed}, {"running", running}, {"skipped", skipped}}};
  }
};
// Counts the items of each step that has any, by the step's id.
std::map<NodeId, ItemCounts> count_items(const Record& record);

struct ItemsStatus {
  ItemCounts counts;
  std::vector<ItemStatus> list;  // every item or, for a large step, some of those that matter most
};

struct Condition {
  std::string type;
  bool holds = false;
  Note note;
  Time since;
};

struct Status {
  std::int64_t observed_generation = 0;
  std::vector<StepStatus> steps;  // one for each of Record::steps()
  std::vector<Condition> conditions;
  TextMap outputs;  // what the flow hands to its caller once it has succeeded, including artifacts
};

// What Volcano's fields say of a flow that has no record.
struct VolcanoStatus {
  Phase phase = Phase::Pending;
  std::vector<std::string> completed_jobs;
  std::vector<std::string> failed_jobs;
  std::vector<std::string> terminated_jobs;
  std::vector<std::string> live_jobs;
};

// A flow's status as it was read.
struct StoredStatus {
  std::optional<Record> record;
  Status status;
  VolcanoStatus volcano;
};

}  // namespace jobflow::model
