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
  std::uint32_t seen_in_list = 0;  // for the cache
};
// By their times.
using OwnedFlows = std::map<Instant, OwnedFlow>;

// Larger numbers of missed times are not told apart.
inline constexpr std::size_t most_missed_counted = 1000;

struct Decision {
  std::optional<Instant> start;
  std::optional<Instant> give_up_until;  // there is none to start, and these times are past their deadline
  std::size_t missed = 0;                // times that either of those leaves out
  std::optional<Instant> replace;        // a flow that has to be gone first
  std::optional<Instant> next;
};

// Every time up to `handled` has run or been given up.
Decision decide(const CronFlow& schedule, const OwnedFlows& flows, Instant handled, Instant now);

// The oldest flow that is past a history limit.
std::optional<Instant> oldest_to_prune(const CronFlow& schedule, const OwnedFlows& flows);

}  // namespace jobflow::schedule
