#include "simulation/director.hpp"

#include "simulation/breach.hpp"

namespace jobflow::simulation {
namespace {

// Longer than any backoff, TTL, lag or wait for a job that a history draws.
constexpr Duration silence = 50s;
constexpr int most_waits_for_silence = 40;
// Far above what any wait takes, so that a busy loop fails and does not hang.
constexpr std::size_t most_timers_in_a_wait = 400'000;

}  // namespace

void Director::draw_weather() {
  Weather& weather = network_.weather;
  weather.request_faults = dice_.one_of({0, 5, 25, 40});
  weather.watch_faults = dice_.one_of({0, 5, 25});
  weather.latency = dice_.one_of<Duration>({5ms, 100ms, 1s});
  for (Duration& lag : weather.lag) lag = dice_.one_of<Duration>({0s, 500ms, 10s});
}

void Director::wait(Duration longest, const std::function<bool()>& done) {
  const Instant end = stage_.now() + longest;
  const Pending alarm = stage_.loop.after(longest, [] {});
  for (std::size_t timers = 0; stage_.now() < end && !done(); ++timers) {
    require(timers < most_timers_in_a_wait, "the operator is in a busy loop");
    stage_.loop.run_next();
  }
}

void Director::wait(Duration time) {
  wait(time, [] { return false; });
}

void Director::wait_for_a_moment() {
  const int roll = dice_.between(0, 9);
  if (roll < 3) return wait(dice_.rarely_up_to(20s));
  if (roll < 5) return wait(dice_.up_to(20s));
  const auto progress = [&] { return roll < 8 ? network_.writes : network_.store.version(); };
  const std::size_t awaited = progress() + dice_.between(1, 3);
  wait(20s, [&] { return progress() >= awaited; });
  wait(dice_.rarely_up_to(network_.weather.latency * 2));
}

void Director::restart(const std::function<void()>& kill) {
  const int roll = dice_.between(0, 9);
  if (roll == 0) return deployment_.depose();
  if (roll == 1) return deployment_.stop_gracefully();
  kill();
}

bool Director::stays_silent() {
  const std::size_t writes = network_.writes;
  const kube::Version version = network_.store.version();
  const auto disturbed = [&] { return network_.writes != writes || network_.store.version() != version; };
  wait(silence, disturbed);
  return !disturbed();
}

void Director::come_to_rest() {
  stage_.trace("history", "faults end");
  network_.weather = {};
  const Instant limit = stage_.now() + silence * most_waits_for_silence;
  while (!stays_silent() || !deployment_.has_leader()) require(stage_.now() < limit, "the flow does not come to rest");
  stage_.trace("history", "at rest");
}

}  // namespace jobflow::simulation
