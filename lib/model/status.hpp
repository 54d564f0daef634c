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

// As far as the record alone tells: it does not know whether a live job has started to run.
StepState shown_state(const NodeRecord& node);

struct ItemsStatus;

// Of an item too.
struct StepStatus {
  NodeId node = 0;
  StepState state = StepState::Waiting;
  Note note;
  const Job* job = nullptr;                  // of its latest attempt, while the status is being written
  std::string approval;                      // the token that it waits for
  std::shared_ptr<const ItemsStatus> items;  // of a step that fans out
};

struct ItemStatus {
  std::string label;
  StepStatus status;
};

struct ItemCounts {
  std::size_t total = 0;
  std::size_t succeeded = 0;
  std::size_t failed = 0;
  std::size_t running = 0;        // Pending too
  std::size_t skipped = 0;        // Cancelled too
  std::size_t done = 0;           // as the flow's progress counts them
  bool template_changed = false;  // some item was made from an older version of the JobTemplate
  bool templates_differ = false;  // the items were not all made from the same version

  // By their fields in a status.
  std::array<std::pair<std::string_view, std::size_t>, 5> shown() const {
    return {
        {{"total", total}, {"succeeded", succeeded}, {"failed", failed}, {"running", running}, {"skipped", skipped}}};
  }
};
// By step, of those that have any.
std::map<NodeId, ItemCounts> count_items(const Record& record);

struct ItemsStatus {
  ItemCounts counts;
  std::vector<ItemStatus> list;  // all, or else some of those that matter most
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
  TextMap outputs;  // that a flow which has succeeded hands to its caller, with its artifacts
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
