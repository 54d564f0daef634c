// The status of a CronJobFlow. `last`, `timetable` and `since` are a stored format: they keep a time from running
// twice.
#pragma once

#include "model/reasons.hpp"
#include "schedule/decide.hpp"

namespace jobflow::schedule {

struct RecentRun {
  std::string flow;
  std::string outcome;  // Running, Succeeded, Failed, or Deleted if it went before its end was seen

  bool operator==(const RecentRun&) const = default;
};
// By their times.
using RecentRuns = std::map<Instant, RecentRun>;

struct CronStatus {
  std::int64_t observed_generation = 0;
  std::vector<std::pair<std::string, std::string>> active;  // names and uids
  std::optional<Instant> last;
  std::optional<Instant> last_successful;
  std::optional<Instant> next;
  model::Note problem;  // empty while it is Ready
  std::optional<Instant> ready_since;
  std::string timetable;
  Instant since;  // no time up to this one is run
  RecentRuns recent;

  bool operator==(const CronStatus&) const = default;
  Instant handled() const { return std::max(since, last.value_or(since)); }
};

CronStatus read_status(const json::Value& object);
// A JSON patch that holds only at this version of the object.
std::string status_patch(const CronStatus& status, std::string_view ns, std::uint64_t version);

OwnedFlow read_owned_flow(const json::Value& object);

// These three keep only the last 30 runs.
void note_run(RecentRuns& recent, std::string_view schedule, Instant time, const OwnedFlow& flow);
// `flows` are all that exist.
void note_runs(RecentRuns& recent, std::string_view schedule, const OwnedFlows& flows);
// Takes in the runs and the ends that another process has seen.
void merge_runs(RecentRuns& recent, const RecentRuns& stored);

}  // namespace jobflow::schedule
