// The Loop of a real process, on Asio.
#pragma once

#include <functional>
#include <memory>

#include "base/loop.hpp"

namespace boost::asio {
class io_context;
}

namespace jobflow::net {

// The loop must outlive everything that was made with it.
class EventLoop : public Loop {
 public:
  EventLoop();
  ~EventLoop() override;
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  // Returns only after stop(), or with an exception from a callback. It may then be called again.
  void run();
  void stop();
  // Calls `action` on the loop at each SIGTERM and SIGINT.
  void on_termination(std::function<void()> action);

  Instant now() const override;
  std::chrono::system_clock::time_point wall_time() const override;
  [[nodiscard]] Pending after(Duration delay, std::function<void()> action) override;
  std::uint64_t random() override;

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jobflow::net
