#include "kube/lease.hpp"

#include <catch2/catch.hpp>

#include "unit/kube/fakes.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

constexpr const char* lease_path = "/apis/coordination.k8s.io/v1/namespaces/n/leases/l";

// A candidate whose link to the server can be cut.
struct Candidate : Api {
  Candidate(test::ObjectStore& server, Loop& loop, const std::string& identity)
      : store(server),
        elector(*this, loop, {"n", "l", identity}, {[this] { story += "started"; }, [this] { story += ", lost"; }}) {}

  void send(Request request, std::function<void(Response)> done) override {
    if (connected) store.send(std::move(request), std::move(done));
  }
  Pending stream(Request request, StreamHandler handler) override {
    return store.stream(std::move(request), std::move(handler));
  }

  test::ObjectStore& store;
  bool connected = true;
  std::string story;
  LeaderElector elector;
};

struct Election {
  test::VirtualLoop loop;
  test::ObjectStore store{loop};
  Candidate first{store, loop, "first"};

  std::string spec(std::string_view field) {
    return json::dump(json::at(json::parse(store.objects.at(lease_path)), "spec", field));
  }
};

TEST_CASE("there are never two leaders, and a leader that is cut off is replaced") {
  test::VirtualLoop loop(GENERATE(range(0, 20)));
  test::ObjectStore store(loop);
  Candidate one(store, loop, "one");
  Candidate two(store, loop, "two");
  const auto run_for = [&](Duration duration) {
    for (const Instant end = loop.now() + duration; loop.now() < end && loop.run_next();) {
      REQUIRE_FALSE((one.elector.leading() && two.elector.leading()));
    }
  };
  run_for(1min);
  Candidate& leader = one.elector.leading() ? one : two;
  Candidate& standby = one.elector.leading() ? two : one;
  CHECK(leader.story == "started");
  CHECK(standby.story.empty());

  leader.connected = false;
  run_for(25s);
  CHECK(leader.story == "started, lost");
  CHECK(standby.elector.leading());
}

TEST_CASE_METHOD(Election, "a frozen leader knows at once that it no longer leads, and writes nothing") {
  loop.advance(5s);
  const int writes = store.writes;
  loop.freeze_for(10s);
  CHECK_FALSE(first.elector.leading());
  loop.advance(1min);
  CHECK(first.story == "started, lost");
  CHECK(store.writes == writes);
}

TEST_CASE("the renew deadline counts from when the renewal was sent") {
  test::VirtualLoop loop;
  test::ScriptedApi api;
  LeaderElector elector(api, loop, {"n", "l", "me"}, {});
  loop.advance(0s);
  api.calls.at(0).handler.ended({.code = 404});
  loop.advance(3s);
  api.calls.at(1).handler.ended({.code = 201, .body = R"({"metadata":{"resourceVersion":"1"}})"});
  CHECK(elector.leading());
  loop.advance(7s);
  CHECK_FALSE(elector.leading());
  api.calls.at(2).handler.ended({.code = 200, .body = R"({"metadata":{"resourceVersion":"2"}})"});
  CHECK_FALSE(elector.leading());
}

struct ScriptedLeader {
  ScriptedLeader() {
    loop.advance(0s);
    api.calls.back().handler.ended({.code = 404});
    answer();
  }
  void answer() {
    api.calls.back().handler.ended(
        {.code = 200, .body = R"({"metadata":{"resourceVersion":"1"},"spec":{"holderIdentity":"me"}})"});
  }

  test::VirtualLoop loop;
  test::ScriptedApi api;
  LeaderElector elector{api, loop, {"n", "l", "me"}, {}};
};

TEST_CASE_METHOD(ScriptedLeader, "a leader keeps its lease on a server that answers only just in time") {
  loop.advance(2s);
  for (int round = 0; round < 10; ++round) {
    loop.advance(api.calls.back().request.timeout - 1ms);
    answer();
  }
  CHECK(elector.leading());
  CHECK(api.calls.back().request.timeout > 4s);
}

TEST_CASE_METHOD(ScriptedLeader, "a renewal that times out leaves time for another") {
  loop.advance(2s);
  loop.advance(api.calls.back().request.timeout);
  api.calls.back().handler.ended({.delivery = Delivery::Unknown, .error = "timed out"});
  for (const Method method : {Method::Get, Method::Put}) {
    loop.advance(1500ms);
    CHECK(api.calls.back().request.method == method);
    answer();
  }
  loop.advance(5s);
  CHECK(elector.leading());
}

TEST_CASE_METHOD(Election, "another's lease lasts its own duration on our clock, whatever its renewTime says") {
  store.put(lease_path, R"({"metadata":{"labels":{"kept":"yes"}},"spec":{"holderIdentity":"other",
      "leaseDurationSeconds":60,"renewTime":"2001-01-01T00:00:00.000000Z","leaseTransitions":4}})");
  loop.advance(59s);
  CHECK_FALSE(first.elector.leading());
  loop.advance(6s);
  CHECK(first.elector.leading());
  CHECK(spec("leaseTransitions") == "5");
  CHECK(spec("leaseDurationSeconds") == "15");
  CHECK_THAT(store.objects.at(lease_path), Catch::Contains("kept"));
}

TEST_CASE_METHOD(Election, "a leader survives an edit of its lease, but not a new holder") {
  loop.advance(5s);
  store.put(lease_path, store.objects.at(lease_path));
  loop.advance(1min);
  CHECK(first.story == "started");
  store.put(lease_path, R"({"spec":{"holderIdentity":"other","leaseDurationSeconds":15}})");
  loop.advance(5s);
  CHECK(first.story == "started, lost");
}

TEST_CASE_METHOD(Election, "a released lease passes on without expiring") {
  loop.advance(1s);
  Candidate second(store, loop, "second");
  loop.advance(1s);
  first.elector.release([this] { first.story += ", released " + spec("leaseDurationSeconds"); });
  CHECK_FALSE(first.elector.leading());
  loop.advance(5s);
  CHECK(first.story == "started, released 1");
  CHECK(second.elector.leading());
}

TEST_CASE_METHOD(Election, "a release ends even if the server is silent, and never frees another's lease") {
  loop.advance(1s);
  store.put(lease_path, R"({"spec":{"holderIdentity":"other"}})");
  first.connected = GENERATE(true, false);
  first.elector.release([this] { first.story += ", released"; });
  loop.advance(3s);
  CHECK(first.story == "started, released");
  CHECK(spec("holderIdentity") == R"("other")");
}

}  // namespace
}  // namespace jobflow::kube
