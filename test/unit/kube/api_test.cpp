#include "kube/api.hpp"

#include <catch2/catch.hpp>

#include "kube/client/dispatcher.hpp"
#include "kube/events.hpp"
#include "unit/kube/fakes.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

TEST_CASE("a name cannot change the shape of a URL") {
  CHECK(Resource{"v1", "pods"}.object("n s", "a/b?c", "log") == "/api/v1/namespaces/n%20s/pods/a%2Fb%3Fc/log");
  CHECK(with_query(with_query("/x", "a", "1&2"), "b", "") == "/x?a=1%262&b=");
}

TEST_CASE("a failure explains itself in one line, whoever answered") {
  const Response status{.code = 409, .body = R"({"kind":"Status","reason":"Conflict","message":"a\nb"})"};
  CHECK(status.reason() == "Conflict");
  CHECK(status.message() == "a\\nb");
  CHECK(Response{.code = 502, .body = "<html>"}.message() == "HTTP 502");
  CHECK(Response{.delivery = Delivery::NotSent, .error = "refused"}.message() == "refused");
}

TEST_CASE(
    "Events fit the server's limits, have names of their own, and neither pile up nor hold up another namespace") {
  test::VirtualLoop loop;
  test::ScriptedApi api;
  EventRecorder recorder(api, loop, "example.com/test", "one");
  const auto record = [&] {
    recorder.record({.ns = "n", .name = std::string(253, 'a')}, {.reason = "R", .note = std::string(2000, 'x')});
  };
  for (int count = 0; count < 1000; ++count) record();
  REQUIRE(api.calls.size() == 2);

  const json::Document first = json::parse(api.calls[0].request.body);
  const json::Document second = json::parse(api.calls[1].request.body);
  CHECK(api.calls[0].request.priority == Priority::Background);
  CHECK(json::text(json::at(first, "note")).size() == 1024);
  CHECK(json::text(json::at(first, "metadata", "name")).size() == 253);
  CHECK(json::text(json::at(first, "metadata", "name")) != json::text(json::at(second, "metadata", "name")));

  recorder.record({.ns = "other", .name = "b"}, {.reason = "R"});
  REQUIRE(api.calls.size() == 3);
  for (std::size_t answered = 0; answered < api.calls.size(); ++answered) {
    api.calls[answered].handler.ended({.code = 201});
    loop.advance(0s);
  }
  CHECK(api.calls.size() == 3 + 256);
}

TEST_CASE("only the API server's own word that an object is missing counts") {
  CHECK(Response{.code = 404, .body = R"({"kind":"Status","reason":"NotFound","details":{"name":"a"}})"}.not_found());
  CHECK_FALSE(Response{.code = 404, .body = R"({"kind":"Status","reason":"NotFound","details":{}})"}.not_found());
  CHECK_FALSE(Response{.code = 404, .body = "404 page not found"}.not_found());
}

struct Dispatching {
  test::VirtualLoop loop;
  std::string sent;
  std::deque<Dispatcher::Done> attempts;
  std::vector<int> results;
  std::optional<Dispatcher> dispatcher;

  void limit(RequestLimits limits) {
    dispatcher.emplace(
        loop, limits,
        [this](const std::shared_ptr<const Request>& request, Duration /*timeout*/, Dispatcher::Done done) {
          sent += request->target;
          attempts.push_back(std::move(done));
          return Pending();
        });
  }
  void send(Request request) {
    dispatcher->send(std::move(request), [this](const Response& response) { results.push_back(response.code); });
  }
  void answer(Response response) {
    const auto done = std::move(attempts.front());
    attempts.pop_front();
    done(std::move(response));
  }
};

TEST_CASE_METHOD(Dispatching, "waiting requests leave by priority, and a lease request never waits") {
  limit({.max_in_flight = 1});
  send({.target = "1"});
  send({.target = "b", .priority = Priority::Background});
  send({.target = "c", .priority = Priority::Cancel});
  send({.target = "2"});
  send({.target = "L", .priority = Priority::Lease});
  CHECK(sent == "1L");
  while (!attempts.empty()) answer({.code = 200});
  CHECK(sent == "1Lc2b");
  CHECK(results.size() == 5);
}

TEST_CASE_METHOD(Dispatching, "a rate limit allows a burst and then keeps its pace") {
  limit({.qps = 2, .burst = 3});
  for (int count = 0; count < 9; ++count) send({.target = "x"});
  CHECK(sent.size() == 3);
  loop.advance(1100ms);
  CHECK(sent.size() == 5);
}

TEST_CASE_METHOD(Dispatching, "a 429 is waited out, ten times at most") {
  limit({});
  send({.method = Method::Post, .target = "x"});
  for (std::size_t tries = 1; tries <= 11; ++tries) {
    answer({.code = 429, .retry_after = 2s});
    loop.advance(1s);
    REQUIRE(sent.size() == tries);
    loop.advance(1s);
  }
  CHECK(results == std::vector{429});
}

TEST_CASE_METHOD(Dispatching, "a Retry-After past the deadline is not waited for") {
  limit({});
  send({.timeout = 3s});
  answer({.code = 429, .retry_after = 5s});
  CHECK(results == std::vector{429});
}

TEST_CASE_METHOD(Dispatching, "after a 5xx only a read is repeated") {
  limit({});
  send({.method = Method::Post, .target = "w"});
  send({.target = "r"});
  answer({.code = 504, .retry_after = 1s});
  answer({.code = 504, .retry_after = 1s});
  loop.advance(1s);
  CHECK(sent == "wrr");
  CHECK(results == std::vector{504});
}

TEST_CASE("a refusal's message leaves out the object that it quotes") {
  const Response reply{.code = 422,
                       .body = R"({"kind":"Status","message":"patch: Invalid value: \"{secret}\": unknown field"})"};
  CHECK(reply.message() == "unknown field");
}

TEST_CASE("a write may have landed after a 500, unless a webhook could not be called") {
  const auto failed_with = [](std::string_view cause) {
    return Response{.code = 500,
                    .body = fmt::format(R"({{"kind":"Status","message":"Internal error occurred: {}"}})", cause)};
  };
  CHECK(failed_with("etcdserver: request timed out").uncertain());
  CHECK_FALSE(failed_with("failed calling webhook 'policy.example.com': connection refused").uncertain());
}

}  // namespace
}  // namespace jobflow::kube
