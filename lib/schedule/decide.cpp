#include "schedule/decide.hpp"

#include <deque>
#include <ranges>

namespace jobflow::schedule {
namespace {

using namespace std::chrono_literals;

// Without any catching up, a time counts as missed after this long.
constexpr std::chrono::seconds punctuality = 10s;

// It looks back only as far as it must, since an outage may have been long.
std::optional<Instant> oldest_of_newest(const Cron& times, Instant after, Instant until, std::size_t count) {
  if (const auto first = times.next(after); !first || *first > until) return std::nullopt;
  for (std::chrono::seconds span = 1min;; span *= 2) {
    std::deque<Instant> found;
    for (auto time = times.next(std::max(after, until - span)); time && *time <= until; time = times.next(*time)) {
      found.push_back(*time);
      if (found.size() > count) found.pop_front();
    }
    if (found.size() == count || until - span <= after) return found.front();
  }
}

std::size_t count_times(const Cron& times, Instant after, Instant until) {
  std::size_t count = 0;
  for (auto time = times.next(after); time && *time <= until && count < most_missed_counted; time = times.next(*time))
    ++count;
  return count;
}

// No time up to this one may start any more.
Instant too_late(const CronFlow& schedule, Instant handled, Instant now) {
  if (schedule.starting_deadline) handled = std::max(handled, now - *schedule.starting_deadline - 1s);
  return schedule.catch_up == 0 ? std::max(handled, now - punctuality) : handled;
}

}  // namespace

Decision decide(const CronFlow& schedule, const OwnedFlows& flows, Instant handled, Instant now) {
  Decision decision;
  if (schedule.suspend || schedule.meta.deleting || !schedule.errors.empty()) return decision;
  decision.next = schedule.times.next(std::max(handled, now));
  const bool runs_each = schedule.concurrency == Concurrency::Allow || schedule.concurrency == Concurrency::Enqueue;
  const Instant floor = too_late(schedule, handled, now);
  const auto due =
      oldest_of_newest(schedule.times, floor, now, runs_each ? std::max<std::size_t>(schedule.catch_up, 1) : 1);
  if (!due) {
    decision.missed = count_times(schedule.times, handled, floor);
    if (decision.missed > 0) decision.give_up_until = floor;
    return decision;
  }

  bool must_wait = false;
  for (const auto& [time, flow] : flows) {
    must_wait = must_wait || (flow.active && schedule.concurrency != Concurrency::Allow);
    if (flow.active && !flow.deleting && schedule.concurrency == Concurrency::Replace) decision.replace = time;
  }
  if (must_wait) return decision;
  decision.start = due;
  decision.missed = count_times(schedule.times, handled, *due - 1s);
  return decision;
}

std::optional<Instant> oldest_to_prune(const CronFlow& schedule, const OwnedFlows& flows) {
  std::size_t successful = 0;
  std::size_t failed = 0;
  std::optional<Instant> oldest;
  for (const auto& [time, flow] : std::views::reverse(flows)) {
    if (flow.active) continue;
    if (flow.succeeded_at ? ++successful > schedule.successful_flows_kept : ++failed > schedule.failed_flows_kept)
      oldest = time;
  }
  return schedule.errors.empty() ? oldest : std::nullopt;
}

}  // namespace jobflow::schedule
