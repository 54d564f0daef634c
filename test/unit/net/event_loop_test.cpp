#include "net/event_loop.hpp"

#include <catch2/catch.hpp>

#include <csignal>

namespace jobflow::net {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a timer that is dropped never fires, even when it is already due") {
  EventLoop loop;
  const Duration delay = GENERATE(0ms, 1ms);
  Pending second;
  const Pending first = loop.after(delay, [&] { second.reset(); });
  second = loop.after(delay, [] { FAIL("fired after it was dropped"); });
  const Pending last = loop.after(delay, [&] { loop.stop(); });
  loop.run();
  CHECK_FALSE(second);
}

TEST_CASE("SIGTERM reaches its handler on the loop") {
  EventLoop loop;
  loop.on_termination([&] { loop.stop(); });
  REQUIRE(std::raise(SIGTERM) == 0);
  loop.run();
}

}  // namespace
}  // namespace jobflow::net
