// Peers on loopback that say exactly what a test tells them to.
#pragma once

#include <catch2/catch.hpp>

#include <deque>
#include <list>

#include "kube/client/client.hpp"
#include "net/socket.hpp"
#include "net/tls/certificate.hpp"
#include "unit/kube/fakes.hpp"

namespace jobflow::test {

inline constexpr const char* loopback = "127.0.0.1";

inline void run_until(net::EventLoop& loop, const std::function<bool()>& reached) {
  const Instant give_up = loop.now() + std::chrono::minutes(1);
  while (!reached() && loop.now() < give_up) {
    const Pending pause = loop.after(std::chrono::milliseconds(1), [&] { loop.stop(); });
    loop.run();
  }
  REQUIRE(reached());
}

inline kube::Response call(net::EventLoop& loop, kube::Api& api, kube::Request request = {}) {
  if (request.target.empty()) request.target = "/";
  std::optional<kube::Response> response;
  api.send(std::move(request), [&](kube::Response answer) { response = std::move(answer); });
  run_until(loop, [&] { return response.has_value(); });
  return *response;
}

inline net::IssuedCertificate certificate_for(const std::string& host) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return net::issue_certificate(host, now, std::chrono::hours(1));
}

// Takes the next step of its script each time that something arrives. After the last it stays silent.
class ScriptedPeer {
 public:
  enum class Then { Listen, HangUp, StartTls };
  struct Step {
    std::string reply;
    Then then = Then::Listen;
  };

  explicit ScriptedPeer(net::EventLoop& loop)
      : listener_(loop, loopback, 0, [this](std::unique_ptr<net::Socket> socket) {
          auto& connection = connections.emplace_back(std::move(socket));
          carry_on(connection, begin_with_tls ? Then::StartTls : Then::Listen);
        }) {}

  std::uint16_t port() const { return listener_.port(); }
  std::string url(std::string_view scheme = "http") const {
    return fmt::format("{}://{}:{}", scheme, loopback, port());
  }

  std::deque<Step> script;
  std::optional<net::TlsContext> tls;
  bool begin_with_tls = false;
  std::vector<std::string> heard;
  std::list<std::unique_ptr<net::Socket>> connections;  // null once closed

 private:
  void carry_on(std::unique_ptr<net::Socket>& socket, Then then) {
    if (then == Then::HangUp) return socket.reset();
    if (then == Then::StartTls) return socket->accept_tls(*tls, continuation(socket, Then::Listen));
    socket->read([this, &socket](std::string_view bytes, const std::string& /*failure*/) {
      if (bytes.empty()) return socket.reset();
      heard.emplace_back(bytes);
      const Step step = script.empty() ? Step() : script.front();
      if (!script.empty()) script.pop_front();
      socket->write(step.reply, continuation(socket, step.then));
    });
  }

  net::Socket::Done continuation(std::unique_ptr<net::Socket>& socket, Then then) {
    return
        [this, &socket, then](const std::string& failure) { carry_on(socket, failure.empty() ? then : Then::HangUp); };
  }

  net::Listener listener_;
};

}  // namespace jobflow::test
