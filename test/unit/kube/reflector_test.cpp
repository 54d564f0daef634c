#include "kube/watch/reflector.hpp"

#include <catch2/catch.hpp>

#include "unit/kube/fakes.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;

std::string event(std::string_view type, std::string_view name, int version) {
  return fmt::format(R"({{"type":"{}","object":{{"metadata":{{"name":"{}","resourceVersion":"{}"}}}}}})", type, name,
                     version) +
         "\n";
}

struct Watch {
  test::VirtualLoop loop;
  test::ScriptedApi api;
  std::string heard;
  std::function<void()> on_change = [] {};
  std::optional<Reflector> reflector;

  Watch() { start(nullptr); }

  void start(std::function<void()> absent) {
    const auto name = [](const json::Value& object) {
      return std::string(json::text(json::at(object, "metadata", "name")));
    };
    reflector.emplace(
        api, loop, Selection{{"batch/v1", "jobs"}, "", "a=b"},
        ReflectorHandler{.listing = [this] { heard += "["; },
                         .changed =
                             [this, name](const json::Value& object) {
                               heard += "+" + name(object);
                               on_change();
                             },
                         .listed = [this](Version version) { heard += fmt::format("]{}", version); },
                         .deleted = [this, name](const json::Value& object) { heard += "-" + name(object); },
                         .watching = [this] { heard += " watching "; },
                         .absent = std::move(absent)});
    heard.clear();
    loop.advance(0s);
  }

  const std::string& target() const { return api.calls.back().request.target; }

  void feed(std::string_view text, std::size_t piece = 1000) {
    const auto call = api.calls.back();
    for (std::size_t at = 0; at < text.size() && !call.wanted.expired(); at += piece)
      call.handler.chunk(text.substr(at, piece));
  }
  void end(Response response = {.code = 200}) {
    const auto call = api.calls.back();
    if (!call.wanted.expired()) call.handler.ended(std::move(response));
  }
  void reach_watch() {
    feed(R"({"metadata":{"resourceVersion":"7"},"items":[]})");
    end();
    api.calls.back().handler.opened();
    heard.clear();
  }
};

TEST_CASE_METHOD(Watch, "a list is read page by page, wherever its chunks split") {
  const std::size_t piece = GENERATE(1, 2, 7, 1000);
  CHECK(target() == "/apis/batch/v1/jobs?labelSelector=a%3Db&limit=500");
  feed(R"({"note":",\"items\":[", "items" : [ {"metadata":{"name":"a"},"x":["}\"]","\\"],"items":[{}]} ,
       {"metadata":{"name":"b"}}],"metadata":{"continue":"x+/="}})",
       piece);
  CHECK(heard == "[+a+b");
  end();
  CHECK_THAT(target(), Catch::EndsWith("limit=500&continue=x%2B%2F%3D"));
  feed(R"({"items":null,"metadata":{"continue":"y"}})", piece);
  end();
  feed(R"({"metadata":{"resourceVersion":"9"},"items":[{"metadata":{"name":"c","resourceVersion":"3"}}]})", piece);
  end();
  CHECK(heard == "[+a+b+c]9");
  CHECK_THAT(target(), Contains("watch=true&resourceVersion=9&allowWatchBookmarks=true&timeoutSeconds="));
  CHECK(api.calls.back().request.timeout < 60s);
}

TEST_CASE_METHOD(Watch, "a list that is cut short or is no list is never reported as whole") {
  feed(GENERATE(R"({"metadata":{"resourceVersion":"9"},"items":[{"a":)", "<html>", "{}", R"({"items":[1]})"));
  end();
  loop.advance(10s);
  CHECK(heard == "[[");
}

TEST_CASE_METHOD(Watch, "a list goes on from a page that was turned away, and starts over once that has expired") {
  feed(R"({"items":[{"metadata":{"name":"a"}}],"metadata":{"continue":"x"}})");
  end();
  end(GENERATE(Response{.code = 429, .retry_after = 1s}, Response{.delivery = Delivery::Unknown}));
  loop.advance(1s);
  REQUIRE(api.calls.size() == 3);
  CHECK_THAT(target(), Catch::EndsWith("continue=x"));
  CHECK(heard == "[+a");

  end({.code = 410});
  loop.advance(1s);
  CHECK_THAT(target(), Catch::EndsWith("limit=500"));
  CHECK(heard == "[+a[");
}

TEST_CASE_METHOD(Watch, "a first page that breaks off begins a new list, since the next may lack its items") {
  feed(R"({"items":[{"metadata":{"name":"a"}},)");
  end({.delivery = Delivery::Unknown});
  loop.advance(1s);
  CHECK(heard == "[+a[");
}

TEST_CASE_METHOD(Watch, "a watch resumes after its last whole event or bookmark") {
  reach_watch();
  feed(event("ADDED", "a", 8) + event("DELETED", "a", 9) + event("BOOKMARK", "", 12) + R"({"type":"ADD)", 5);
  end(GENERATE(Response{.code = 200}, Response{.delivery = Delivery::Unknown}));
  loop.advance(1s);
  CHECK_THAT(target(), Contains("resourceVersion=12&"));
  feed(event("MODIFIED", "b", 13));
  CHECK(heard == "+a-a+b");
}

TEST_CASE_METHOD(Watch, "a watch that cannot be trusted to resume gives way to a current list") {
  reach_watch();
  SECTION("410 inside a 200") {
    feed("{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n");
  }
  SECTION("410 as the status") {
    end({.code = 410});
  }
  SECTION("another error") {
    end({.code = 500});
  }
  SECTION("a line that is not JSON") {
    feed("<html>\n");
  }
  SECTION("an empty watch under a second") {
    end();
  }
  loop.advance(1s);
  CHECK(heard == "[");
  CHECK_THAT(target(), Catch::EndsWith("limit=500"));
}

TEST_CASE_METHOD(Watch, "however long a failure lasts, the next try is within ten seconds") {
  reach_watch();
  const Response failure = GENERATE(Response{.delivery = Delivery::NotSent}, Response{.code = 429, .retry_after = 32s});
  for (std::size_t calls = api.calls.size(); calls < 30; ++calls) {
    end(failure);
    CHECK(api.calls.size() == calls);
    loop.advance(10s);
    REQUIRE(api.calls.size() == calls + 1);
  }
  CHECK_THAT(target(), Contains("resourceVersion=7&"));
}

TEST_CASE_METHOD(Watch, "a resource that is not served is waited for, or reported once") {
  end({.code = 404});
  loop.advance(10s);
  CHECK(heard == "[[");

  start([this] { heard += "absent"; });
  end({.code = 404});
  REQUIRE(target() == "/apis");
  SECTION("if the server's own lists lack it") {
    const bool has_group = GENERATE(false, true);
    feed(fmt::format(R"({{"kind":"APIGroupList","groups":[{{"versions":[{{"groupVersion":"{}"}}]}}]}})",
                     has_group ? "batch/v1" : "apps/v1"));
    end();
    if (has_group) {
      feed(R"({"kind":"APIResourceList","resources":[{"name":"cronjobs"}]})");
      end();
    }
    loop.advance(1h);
    CHECK(heard == "[absent");
    reflector->relist();
    loop.advance(0s);
    end({.code = 404});
    CHECK(heard == "[absent[absent");
  }
  SECTION("but not on the word of a proxy") {
    end({.code = 404});
    loop.advance(10s);
    CHECK(heard == "[[");
  }
}

TEST_CASE_METHOD(Watch, "a handler that throws skips only its object") {
  reach_watch();
  on_change = [] { throw std::runtime_error("cannot decode"); };
  feed(event("ADDED", "a", 8) + event("ADDED", "b", 9));
  CHECK(heard == "+a+b");
}

TEST_CASE_METHOD(Watch, "nothing more of a chunk is reported once a handler ends the watch") {
  reach_watch();
  SECTION("by destroying the reflector") {
    on_change = [this] { reflector.reset(); };
  }
  SECTION("by relisting") {
    on_change = [this] { reflector->relist(); };
  }
  feed(event("ADDED", "a", 8) + event("ADDED", "b", 9));
  CHECK(heard == "+a");
  CHECK(api.calls.back().wanted.expired());
}

}  // namespace
}  // namespace jobflow::kube
