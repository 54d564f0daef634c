// What all parts of one history share: time, chance and the trace.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <functional>
#include <list>
#include <utility>

#include "simulation/dice.hpp"
#include "support/virtual_loop.hpp"

namespace jobflow::simulation {

using namespace std::chrono_literals;

// Timers that end with their owner.
class Agenda {
 public:
  explicit Agenda(Loop& loop) : loop_(loop) {}

  void after(Duration delay, std::function<void()> action) {
    const auto slot = timers_.emplace(timers_.end());
    *slot = loop_.after(delay, [this, slot, action = std::move(action)] {
      timers_.erase(slot);
      action();
    });
  }

 private:
  Loop& loop_;
  std::list<Pending> timers_;
};

struct Stage {
  Stage(std::uint64_t seed, bool trace_wanted) : loop(seed), tracing(trace_wanted) {}

  Instant now() const { return loop.now(); }

  template <class... Args>
  void trace(std::string_view who, fmt::format_string<Args...> format, Args&&... args) const {
    if (!tracing) return;
    fmt::print(stderr, "{:8.3f} {:<9} {}\n", std::chrono::duration<double>(now().time_since_epoch()).count(), who,
               fmt::format(format, std::forward<Args>(args)...));
  }

  test::VirtualLoop loop;
  Dice dice{loop};
  const bool tracing;
};

}  // namespace jobflow::simulation
