// Decides what a schedule does next. Pure: no I/O and no clock.
#pragma once

#include <map>

#include "schedule/cron_flow.hpp"

namespace jobflow::schedule {

struct OwnedFlow {
  std::string uid;
  std::uint64_t version = 0;
  bool active = true;  // it has not ended, a job of it is live, or it is being deleted
  bool deleting = false;
  std::optional<Instant> succeeded_at;
  std::uint32_t seen_in_list = 0;  // lets the cache tell which flows a later list lacks
};
// The flows of one schedule, by the times for which they were made.
using OwnedFlows = std::map<Instant, OwnedFlow>;

// Counting missed times stops here, since an outage may have been long.
inline constexpr std::size_t most_missed_counted = 1000;

struct Decision {
  // The time for which to create a flow now.
  std::optional<Instant> start;
  // Set if nothing is to start, and the times up to this one are too late to start any more.
  std::optional<Instant> give_up_until;
  // How many times are passed over by `start` or `give_up_until`.
  std::size_t missed = 0;
  // The time of a flow that has to be deleted first, under `concurrencyPolicy: Replace`.
  std::optional<Instant> replace;
  // The schedule's next time in the future.
  std::optional<Instant> next;
};

// `handled` says that every time up to it has been run or given up already.
Decision decide(const CronFlow& schedule, const OwnedFlows& flows, Instant handled, Instant now);

// The time of the oldest ended flow that a history limit no longer keeps, if there is one.
std::optional<Instant> oldest_to_prune(const CronFlow& schedule, const OwnedFlows& flows);

}  // namespace jobflow::schedule
