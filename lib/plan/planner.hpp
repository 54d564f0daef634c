// Decides what a flow does next. Pure: no I/O, no clock, no JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/flow.hpp"
#include "model/record.hpp"
#include "model/status.hpp"
#include "plan/edit/edit.hpp"

namespace jobflow::plan {

enum class Probed : std::uint8_t { NotApplicable, Passing, Failing };

struct Inputs {
  const model::Flow& flow;
  std::span<const model::Job> jobs;
  model::Time now;
  model::Revision stored = 0;  // the newest revision of the record that the API server is known to hold
  std::size_t start_budget = std::numeric_limits<std::size_t>::max();
  std::size_t record_room = model::max_object_bytes;
  // What is known of a waiting step's probe against the live job of one target. Unset: it fails.
  std::function<Probed(model::StepIndex step, const model::Job& target)> probe;
};

struct Start {
  model::StepIndex step = 0;
  model::AttemptRecord attempt;
};

struct Deletion {
  enum class Kind : std::uint8_t {
    Cancel,   // in the foreground: the step waits until the job is gone
    Stray,    // a live job that no run wants. Only as last seen, in case that sight is old.
    CleanUp,  // it has ended
  };

  const model::Job* job = nullptr;
  Kind kind = Kind::Cancel;
};

// Why a step that could still run has no job.
enum class Hold : std::uint8_t { None, InvalidSpec, Targets, PreviousJob, Backoff, Suspended, Parallelism, Starting };

// Points into Inputs::jobs.
struct Plan {
  std::vector<Start> starts;
  std::vector<Deletion> deletions;
  std::vector<std::string> lookups;  // names of recorded jobs that are not among the inputs
  bool delete_flow = false;
  std::optional<model::Time> wake;

  bool more_starts = false;  // the budget held some back
  bool awaits_save = false;  // a start or a cancellation waits until the record is stored
  bool deferred = false;     // an edit waits for creates in flight, so there is nothing to report yet

  std::vector<Change> changes;            // of an edit that this pass applied
  model::Errors errors;                   // why the spec is not followed
  bool rejected = false;                  // they come from `updatePolicy: Reject`
  std::vector<model::StepIndex> failed;   // steps whose failed attempt this pass judged
  std::vector<Hold> holds;                // for each present step
  std::vector<const model::Job*> latest;  // for each step, the job of its latest attempt or null
};

// Brings `record` up to date with the jobs and the spec, and says what to do.
Plan plan(const Inputs& inputs, model::Record& record);

// The first record of a flow, which holds what Volcano's controller has done, if anything.
model::Record adopt(const model::Flow& flow, const model::VolcanoStatus& status, std::span<const model::Job> jobs);

}  // namespace jobflow::plan
