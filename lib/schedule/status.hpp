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
// A schedule's latest runs, by their scheduled times.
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
// Returns a JSON patch of the status, which the server refuses unless the object still has this resourceVersion.
std::string status_patch(const CronStatus& status, std::string_view ns, std::uint64_t version);

OwnedFlow read_owned_flow(const json::Value& object);

// Enters one flow's outcome in `recent`. This and the next two functions keep only the last 30 runs.
void note_run(RecentRuns& recent, std::string_view schedule, Instant time, const OwnedFlow& flow);
// `flows` must be all the schedule's flows that exist, since a Running run whose flow is missing becomes Deleted.
void note_runs(RecentRuns& recent, std::string_view schedule, const OwnedFlows& flows);
// Adds the runs and outcomes from a stored status, which another process may have written.
void merge_runs(RecentRuns& recent, const RecentRuns& stored);

}  // namespace jobflow::schedule
