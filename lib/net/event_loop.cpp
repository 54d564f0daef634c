#include "net/event_loop.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include <csignal>
#include <optional>
#include <random>

namespace jobflow::net {
namespace {

namespace asio = boost::asio;

struct Timer {
  std::function<void()> action;
  std::optional<asio::steady_timer> alarm;
};

void fire(const std::weak_ptr<Timer>& wanted) {
  std::function<void()> action;
  if (const auto timer = wanted.lock()) action.swap(timer->action);
  if (action) action();
}

std::mt19937_64 seeded_generator() {
  std::random_device device;
  std::seed_seq seed{device(), device(), device(), device()};
  return std::mt19937_64(seed);
}

}  // namespace

struct EventLoop::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::optional<asio::signal_set> signals;
  std::function<void()> on_termination;
  std::mt19937_64 generator = seeded_generator();

  void await_signal() {
    signals->async_wait([this](const boost::system::error_code& error, int /*signal*/) {
      if (error) return;
      await_signal();
      const auto action = on_termination;
      action();
    });
  }
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}

EventLoop::~EventLoop() = default;

void EventLoop::run() {
  state_->context.run();
  state_->context.restart();
}

void EventLoop::stop() {
  state_->context.stop();
}

void EventLoop::on_termination(std::function<void()> action) {
  state_->on_termination = std::move(action);
  if (state_->signals) return;
  state_->signals.emplace(state_->context, SIGTERM, SIGINT);
  state_->await_signal();
}

Instant EventLoop::now() const {
  return std::chrono::steady_clock::now();
}

std::chrono::system_clock::time_point EventLoop::wall_time() const {
  return std::chrono::system_clock::now();
}

Pending EventLoop::after(Duration delay, std::function<void()> action) {
  auto timer = std::make_shared<Timer>();
  timer->action = std::move(action);
  const std::weak_ptr<Timer> wanted = timer;
  if (delay <= Duration::zero()) {
    asio::post(state_->context, [wanted] { fire(wanted); });
  } else {
    timer->alarm.emplace(state_->context, delay).async_wait([wanted](const boost::system::error_code& /*cancelled*/) {
      fire(wanted);
    });
  }
  return timer;
}

std::uint64_t EventLoop::random() {
  return state_->generator();
}

asio::io_context& EventLoop::context() {
  return state_->context;
}

}  // namespace jobflow::net
