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

TEST_CASE_METHOD(Queue, "a key whose turns are long gets a quarter of the time") {
  during = [this](const std::string& key) {
    loop.freeze_for(100ms);
    queue.add(key);
  };
  queue.add("a");
  loop.advance(3990ms);
  CHECK(worked.size() == 10);
}

TEST_CASE_METHOD(Queue, "the depth metric counts the keys that are due") {
  queue.add("a");
  queue.add("b", 1s);
  CHECK_THAT(metrics_text(), Catch::Contains(R"(workqueue_depth{controller="test",name="test"} 1)"));
  loop.advance(1h);
  CHECK_THAT(metrics_text(), Catch::Contains(R"(workqueue_depth{controller="test",name="test"} 0)"));
}

}  // namespace
}  // namespace jobflow::kube
