// What is kept of a job that a flow owns, whatever its kind.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/spec.hpp"

namespace jobflow::model {

// Counts a step's jobs from 1, and is never reused. A run goes by the number of its first attempt.
using Attempt = std::uint32_t;
// In place of a run: the step was skipped.
inline constexpr Attempt skipped = 0;

// Stands for a step's name where thousands of names would not fit. Stored format: 64-bit FNV-1a.
using StepKey = std::uint64_t;
constexpr StepKey step_key(std::string_view name) {
  StepKey key = 0xcbf29ce484222325;
  for (const char letter : name) key = (key ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return key;
}

// Why an attempt failed.
namespace failure {
inline constexpr std::string_view terminated = "Terminated";
inline constexpr std::string_view job_deleted = "JobDeleted";
inline constexpr std::string_view other = "JobFailed";
inline constexpr std::array<std::string_view, 8> reasons = {
    "BackoffLimitExceeded", "DeadlineExceeded", "FailedIndexes", "MaxFailedIndexesExceeded",
    "PodFailurePolicy",     terminated,         job_deleted,     other};
}  // namespace failure

struct Note {
  std::string reason;
  std::string message;

  bool operator==(const Note&) const = default;
};

// Travels in an annotation of the job, so that a job which a crash left unrecorded can still be recorded.
struct AttemptRecord {
  struct Predecessor {
    StepKey step = 0;
    Attempt run = skipped;

    bool operator==(const Predecessor&) const = default;
  };

  Attempt attempt = 1;
  Attempt run = 1;
  std::uint32_t retries = 0;  // used before this attempt
  std::int64_t generation = 0;
  std::int64_t rerun = 0;
  std::string definition;
  std::vector<Predecessor> after;

  bool operator==(const AttemptRecord&) const = default;
};

enum class JobPhase : std::uint8_t { Pending, Running, Succeeded, Failed };

enum class Presence : std::uint8_t {
  Creating,     // asked for, and not yet known to exist
  Present,      // a watch reports its changes
  Unconfirmed,  // no watch vouches for it, so it has to be read
  Deleting,     // has a deletionTimestamp
  Gone,         // certainly; its other fields hold its last state
};

// A Volcano task, a JobSet's replicated job, or the pods of a batch/v1 Job.
struct Task {
  std::string name;                              // empty for an inline batch/v1 Job, which answers to any name
  std::uint32_t pods = 0;                        // how many it runs at once
  std::array<std::uint32_t, 5> pods_by_phase{};  // by PodPhase; only Volcano reports it

  bool operator==(const Task&) const = default;
};

struct Job {
  StepKey key = 0;
  Attempt attempt = 1;
  JobPhase phase = JobPhase::Pending;
  Presence presence = Presence::Present;
  JobKind kind = JobKind::Batch;
  std::optional<std::chrono::seconds> ttl;  // held back from the job, for the operator to apply
  // Volcano's own word, which other kinds borrow: Pending, Running, Completed or Failed. Empty while Volcano has none.
  std::string volcano_phase;

  std::string name;
  std::string uid;
  std::uint64_t version = 0;
  std::string step;
  std::string template_name;                     // empty for an inline job
  std::shared_ptr<const AttemptRecord> started;  // null on a job that Volcano's controller made

  // Failed: one of failure::reasons, with the job's own words. Pending: what holds it, such as Suspended, if known.
  Note note;
  Time created;
  std::optional<Time> changed;  // when it entered its phase, if it says
  std::uint32_t restarts = 0;
  std::string running_duration;  // Volcano's
  std::vector<Task> tasks;

  bool ended() const { return phase == JobPhase::Succeeded || phase == JobPhase::Failed; }
};

}  // namespace jobflow::model
