// Time and timers, as an interface, so that tests run on virtual time.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

namespace jobflow {

using Duration = std::chrono::steady_clock::duration;
using Instant = std::chrono::steady_clock::time_point;

// A handle on a timer or an operation under way. Destroying or resetting it cancels that: no callback follows, even if
// this is done from inside a callback.
using Pending = std::shared_ptr<void>;

// Everything runs on this loop's one thread.
class Loop {
 public:
  virtual ~Loop() = default;

  virtual Instant now() const = 0;
  virtual std::chrono::system_clock::time_point wall_time() const = 0;
  // Calls `action` once, and never before this function has returned.
  [[nodiscard]] virtual Pending after(Duration delay, std::function<void()> action) = 0;
  // For jitter and unique names.
  virtual std::uint64_t random() = 0;
};

}  // namespace jobflow
