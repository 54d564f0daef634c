#include "net/socket_probe.hpp"

#include "support/peers.hpp"

namespace jobflow::net {
namespace {

struct Probing {
  EventLoop loop;
  test::ScriptedPeer peer{loop};

  std::string check(std::optional<HttpCheck> http, const std::string& ip = test::loopback) {
    std::optional<std::string> result;
    SocketProbe probe(loop);
    const Pending pending =
        probe.check({ip, peer.port(), std::move(http)}, [&](std::string failure) { result = std::move(failure); });
    test::run_until(loop, [&] { return result.has_value(); });
    return *result;
  }
};

TEST_CASE_METHOD(Probing, "a probe passes on a connection or a code below 400, and follows no redirect") {
  CHECK(check(std::nullopt).empty());
  peer.script = {{"HTTP/1.1 302 Found\r\nLocation: /next\r\nContent-Length: 999\r\n\r\n"},
                 {"HTTP/1.1 503 Busy\r\n\r\n"}};
  CHECK(check(HttpCheck{}).empty());
  CHECK(peer.heard.size() == 1);
  CHECK(check(HttpCheck{}) == "HTTP 503");
}

TEST_CASE_METHOD(Probing, "a silent target fails its probe") {
  CHECK(check(HttpCheck{}) == "timed out");
}

TEST_CASE_METHOD(Probing, "a probe's settings cannot change the shape of its request, nor name a host") {
  CHECK(check(HttpCheck{.header_name = "A", .header_value = "b\r\nC: d"}) == "the header is not valid HTTP");
  CHECK(check(std::nullopt, "localhost") == "not an IP address");
  CHECK(peer.connections.empty());
  peer.script = {{"HTTP/1.1 200 OK\r\n\r\n"}};
  check(HttpCheck{"a b\r\n?c=%20%", "host", "site.test"});
  CHECK(peer.heard.at(0) == "GET /a%20b%0D%0A?c=%20%25 HTTP/1.1\r\nConnection: close\r\nhost: site.test\r\n\r\n");
}

}  // namespace
}  // namespace jobflow::net
