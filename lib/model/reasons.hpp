// Why an attempt waits or has failed.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jobflow::model {

struct Note {
  std::string reason;
  std::string message;

  bool operator==(const Note&) const = default;
};

namespace failure {
inline constexpr std::string_view terminated = "Terminated";
inline constexpr std::string_view job_deleted = "JobDeleted";
inline constexpr std::string_view other = "JobFailed";
inline constexpr std::string_view output_missing = "OutputMissing";
inline constexpr std::string_view output_too_large = "OutputTooLarge";
inline constexpr std::string_view invalid_value = "InvalidValue";
inline constexpr std::string_view artifact_missing = "ArtifactMissing";
inline constexpr std::string_view timed_out = "TimedOut";
inline constexpr std::string_view pending_timed_out = "PendingTimedOut";
inline constexpr std::string_view deactivated = "Deactivated";
// The reasons for which a step that fans out can fail as a whole.
inline constexpr std::string_view items_failed = "ItemsFailed";
inline constexpr std::string_view too_many_items = "TooManyItems";
// The reasons that can be read from a job itself, without its pods.
inline constexpr std::array<std::string_view, 8> reasons = {
    "BackoffLimitExceeded", "DeadlineExceeded", "FailedIndexes", "MaxFailedIndexesExceeded",
    "PodFailurePolicy",     terminated,         job_deleted,     other};
// The reasons that only a job's pods can show.
inline constexpr std::string_view oom_killed = "OOMKilled";
inline constexpr std::string_view disrupted = "Disrupted";
}  // namespace failure

namespace waiting {
inline constexpr std::string_view for_approval = "WaitingForApproval";
inline constexpr std::string_view for_lock = "WaitingForLock";
inline constexpr std::string_view for_lock_words = "Waits for the lock ";  // its quoted name follows
inline constexpr std::string_view kind_not_described = "KindNotDescribed";
inline constexpr std::string_view kind_not_served = "KindNotServed";
inline constexpr std::string_view kind_not_permitted = "KindNotPermitted";
inline constexpr std::string_view suspended = "Suspended";  // the job itself is suspended
}  // namespace waiting

// What the pods of a failed attempt add to its reason.
struct PodFailure {
  std::string cause;  // OOMKilled, Disrupted, or what kept them from starting. May be empty.
  std::optional<std::int32_t> exit_code;

  bool operator==(const PodFailure&) const = default;
};

struct Failure {
  Note note;
  PodFailure pods;

  bool operator==(const Failure&) const = default;
};

}  // namespace jobflow::model
