// Decides what a flow does next. Pure: no I/O, no clock, no JSON.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/flow.hpp"
#include "api/record.hpp"
#include "api/status.hpp"
#include "plan/edit.hpp"

namespace jobflow::plan {

enum class Probed : std::uint8_t { NotApplicable, Passing, Failing };

struct Inputs {
  const api::Flow& flow;
  std::span<const api::Job> jobs;
  api::Time now;
  api::Revision stored = 0;  // the newest revision of the record that the API server is known to hold
  std::size_t start_budget = std::numeric_limits<std::size_t>::max();
  std::size_t record_room = api::max_object_bytes;
  // What is known of a waiting step's probe against the live job of one target. Unset: it fails.
  std::function<Probed(api::StepIndex step, const api::Job& target)> probe;
};

struct Start {
  api::StepIndex step = 0;
  api::AttemptRecord attempt;
};

struct Deletion {
  enum class Kind : std::uint8_t {
    Cancel,   // in the foreground: the step waits until the job is gone
    Stray,    // a live job that no run wants. Only as last seen, in case that sight is old.
    CleanUp,  // it has ended
  };

  const api::Job* job = nullptr;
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
  std::optional<api::Time> wake;

  bool more_starts = false;  // the budget held some back
  bool awaits_save = false;  // a start or a cancellation waits until the record is stored
  bool deferred = false;     // an edit waits for creates in flight, so there is nothing to report yet

  std::vector<Change> changes;          // of an edit that this pass applied
  api::Errors errors;                   // why the spec is not followed
  bool rejected = false;                // they come from `updatePolicy: Reject`
  std::vector<api::StepIndex> failed;   // steps whose failed attempt this pass judged
  std::vector<Hold> holds;              // for each present step
  std::vector<const api::Job*> latest;  // for each step, the job of its latest attempt or null
};

// Brings `record` up to date with the jobs and the spec, and says what to do.
Plan plan(const Inputs& inputs, api::Record& record);

// The first record of a flow, which holds what Volcano's controller has done, if anything.
api::Record adopt(const api::Flow& flow, const api::VolcanoStatus& status, std::span<const api::Job> jobs);

}  // namespace jobflow::plan
