#include "kube/work_queue.hpp"

#include <catch2/catch.hpp>

#include "base/metrics.hpp"
#include "unit/kube/fakes.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

struct Queue {
  test::VirtualLoop loop;
  std::string worked;
  std::function<void(const std::string&)> during = [](const std::string& /*key*/) {};
  WorkQueue queue{loop, "test", [this](const std::string& key) {
                    worked += key;
                    during(key);
                  }};
};

TEST_CASE_METHOD(Queue, "requests for one key merge, and the earliest time wins") {
  queue.add("a", 5s);
  queue.add("a", 2s);
  queue.add("a", 9s);
  queue.add("b");
  queue.add("b", 1s);
  CHECK(worked.empty());
  loop.advance(1999ms);
  CHECK(worked == "b");
  loop.advance(1ms);
  CHECK(worked == "ba");
  CHECK_FALSE(loop.next_due());
}

TEST_CASE_METHOD(Queue, "a key added during its turn goes again, behind the others") {
  during = [this](const std::string& key) {
    if (worked.size() < 4 && key == "a") queue.add(key);
  };
  for (const char* key : {"a", "b", "c"}) queue.add(key);
  loop.run_next();
  CHECK(worked == "a");
  loop.advance(1s);
  CHECK(worked == "abca");
}

TEST_CASE_METHOD(Queue, "a key that throws backs off alone, and an edit does not wait for the backoff") {
  during = [](const std::string& key) {
    if (key == "a") throw std::runtime_error("broken");
  };
  queue.add("a");
  queue.add("b");
  loop.advance(349ms);
  CHECK(worked == "abaa");
  loop.advance(1h);
  worked.clear();
  queue.add("a");
  loop.advance(0s);
  CHECK(worked == "a");
}

TEST_CASE_METHOD(Queue, "a forgotten key is not worked on, and leaves the depth metric") {
  queue.add("a");
  queue.add("b", 1s);
  CHECK_THAT(metrics_text(), Catch::Contains(R"(workqueue_depth{controller="test",name="test"} 1)"));
  queue.forget("a");
  queue.forget("b");
  loop.advance(1h);
  CHECK(worked.empty());
  CHECK_THAT(metrics_text(), Catch::Contains(R"(workqueue_depth{controller="test",name="test"} 0)"));
}

}  // namespace
}  // namespace jobflow::kube
