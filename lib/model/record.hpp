// What the operator remembers of a flow. It is stored in the flow's status: see record_codec.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/flow.hpp"
#include "model/job.hpp"
#include "model/spec.hpp"

namespace jobflow::model {

// Counts the changes to a record in memory, to tell which of them have been stored.
using Revision = std::uint64_t;

enum class Phase : std::uint8_t { Pending, Running, Succeed, Failed };

// How far a step's present run has come.
enum class Progress : std::uint8_t {
  NotStarted,  // there is no present run
  Live,
  Unjudged,  // its attempt failed while no valid policy applied
  Backoff,
  Succeeded,
  Failed,
  Cancelled,
};

// Why a step was skipped or cancelled.
enum class Skip : std::uint8_t { None, Condition, Success, Failure };

struct RunRef {
  StepIndex step = 0;  // in Record::steps
  Attempt run = skipped;

  auto operator<=>(const RunRef&) const = default;
};

// A run that was superseded, kept while another run descends from it.
struct PastRun {
  Attempt run = 0;
  std::vector<RunRef> after;

  bool operator==(const PastRun&) const = default;
};

// Why a step that is ready has no job.
struct Block {
  Note note;
  Time retry_at;  // not stored: a new process tries at once
  std::uint32_t tries = 0;
};

struct PhaseChange {
  std::string volcano_phase;
  Time since;
};

struct StepRecord {
  StepKey key = 0;
  Progress progress = Progress::NotStarted;
  Skip skip = Skip::None;
  bool cancelling = false;  // the job of `attempt` is to be deleted, and not yet known to be gone
  bool outdated = false;
  bool reopened = false;    // an edit asked for it after the flow had failed or succeeded, so that does not skip it
  Attempt attempt = 0;      // the highest used
  Attempt run = 0;          // the present run, or 0
  Revision changed_at = 0;  // not stored
  std::optional<Block> block;

  std::string name;
  std::string job;            // of `attempt`
  std::string definition;     // of the present run
  std::vector<RunRef> after;  // what the present run, or else the skip, came after; sorted
  std::vector<PastRun> past;
  std::optional<std::string> newer_definition;  // the spec's, where the run was kept though it differs
  std::int64_t rerun = 0;                       // the highest seen
  std::uint32_t retries = 0;
  Time retry_at;
  std::string pack_domain;  // may not change under a run

  // For readers only. A large flow does not store all of it.
  Note note;                // how the run ended, or why the step was skipped
  std::string rerun_cause;  // "its patch changed"
  std::optional<Time> start_time;
  std::optional<Time> completion_time;
  std::vector<PhaseChange> history;

  bool finished() const {
    return skip != Skip::None || progress == Progress::Succeeded || progress == Progress::Failed;
  }
  // What a flow's progress counts.
  bool done() const { return progress == Progress::Succeeded || skip == Skip::Condition || skip == Skip::Success; }
};

// What may not change under a flow that has started, as it was first seen.
struct Pins {
  std::string queue_name;
  std::string priority_class;
  std::string pack_domain;
  bool suspended = false;

  bool operator==(const Pins&) const = default;
};

class Record {
 public:
  std::int64_t generation = 0;  // of the last valid spec
  // The steps of that spec in its order, which are `present` in number, and then the removed ones.
  std::vector<StepRecord> steps;
  StepIndex present = 0;
  Attempt attempt_floor = 0;  // no step that has been forgotten used a higher number
  bool recheck = false;       // a job has been recorded that may be stale already
  Phase phase = Phase::Pending;
  std::optional<Time> start_time;
  std::optional<Time> completion_time;
  std::optional<Time> idle_since;  // the flow has ended and no job is live
  std::string last_edit;           // what it did, in words
  Pins pins;
  bool stock_defaults = false;  // its patches may have been stored through Volcano's stock CRD

  // Not stored.
  Revision revision = 0;
  Revision barrier = 0;  // nothing starts until this revision is stored

  std::optional<StepIndex> find(StepKey key) const;
  // As a removed step.
  StepIndex add(std::string name);
  // To be called after `steps` was changed by other means.
  void reindex();
  // Marks a change that has to be stored before the step's job is deleted or followed by another.
  void touch(StepRecord& step) { step.changed_at = ++revision; }

 private:
  std::unordered_map<StepKey, StepIndex> positions_;
};

// etcd refuses an object past 1.5 MiB, and the API server annotations past 256 KiB. These leave a margin.
inline constexpr std::size_t max_object_bytes = 1'540'000;
inline constexpr std::size_t max_annotation_bytes = 260'000;

// The bytes that the record of this flow may take.
std::size_t record_room(const Flow& flow, bool in_annotation);
// The most that the record of a flow takes once all its steps have run, with every detail shed.
std::size_t largest_record_bytes(const FlowSpec& spec);
// What removed steps, removed edges and superseded runs add to that.
std::size_t leftover_record_bytes(const Record& record, const Graph& graph);

}  // namespace jobflow::model
