// A loop whose time moves only when a test moves it. One seed always gives the same run.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "base/loop.hpp"

namespace jobflow::test {

class VirtualLoop : public Loop {
 public:
  explicit VirtualLoop(std::uint64_t seed = 0) : random_(seed) {}

  Instant now() const override { return now_; }
  std::chrono::system_clock::time_point wall_time() const override {
    return std::chrono::sys_days(std::chrono::year(2026) / 1 / 1) + now_.time_since_epoch();
  }
  std::uint64_t random() override { return random_(); }

  [[nodiscard]] Pending after(Duration delay, std::function<void()> action) override {
    auto owned = std::make_shared<std::function<void()>>(std::move(action));
    timers_.push_back({now_ + std::clamp(delay, Duration::zero(), Instant::max() - now_), ++count_, owned});
    std::push_heap(timers_.begin(), timers_.end(), Later());
    return owned;
  }

  std::optional<Instant> next_due() {
    while (!timers_.empty() && timers_.front().action.expired()) pop();
    return timers_.empty() ? std::nullopt : std::optional(timers_.front().due);
  }

  // Moves to the next timer and runs it. False if there is none.
  bool run_next() {
    if (!next_due()) return false;
    const Timer timer = pop();
    now_ = std::max(now_, timer.due);
    const std::function<void()> action = std::move(*timer.action.lock());
    action();
    return true;
  }

  // Runs, in order, all that falls due within `duration`.
  void advance(Duration duration) {
    const Instant end = now_ + duration;
    for (auto due = next_due(); due && *due <= end; due = next_due()) run_next();
    now_ = std::max(now_, end);
  }

  // Lets time pass while nothing runs, as for a stopped process.
  void freeze_for(Duration duration) { now_ += duration; }

 private:
  struct Timer {
    Instant due;
    std::uint64_t order;
    std::weak_ptr<std::function<void()>> action;
  };
  struct Later {
    bool operator()(const Timer& a, const Timer& b) const { return a.due != b.due ? a.due > b.due : a.order > b.order; }
  };

  Timer pop() {
    std::pop_heap(timers_.begin(), timers_.end(), Later());
    Timer timer = std::move(timers_.back());
    timers_.pop_back();
    return timer;
  }

  std::vector<Timer> timers_;
  Instant now_;
  std::uint64_t count_ = 0;
  std::mt19937_64 random_;
};

}  // namespace jobflow::test
