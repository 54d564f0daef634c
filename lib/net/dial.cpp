#include "net/dial.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>

#include "base/base64.hpp"
#include "net/http.hpp"

namespace jobflow::net {
namespace {

constexpr Duration dial_timeout = std::chrono::seconds(10);

// RFC 1928 and RFC 1929.
namespace socks {

constexpr char version = 5;
constexpr char login_version = 1;
constexpr char anonymous = 0;
constexpr char with_password = 2;
constexpr char connect = 1;
constexpr char ipv4 = 1;
constexpr char host_name = 3;
constexpr char ipv6 = 4;

std::string with_length(std::string_view text) {
  text = text.substr(0, 255);
  return static_cast<char>(text.size()) + std::string(text);
}

std::string address(const std::string& host) {
  std::array<char, 16> bytes{};
  if (inet_pton(AF_INET, host.c_str(), bytes.data()) == 1) return ipv4 + std::string(bytes.data(), 4);
  if (inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1) return ipv6 + std::string(bytes.data(), bytes.size());
  return host_name + with_length(host);
}

std::string connect_request(const Url& server) {
  return std::string{version, connect, 0} + address(server.host) + static_cast<char>(server.port >> 8U) +
         static_cast<char>(server.port & 0xFFU);
}

// From its first five bytes.
std::size_t connect_reply_size(std::string_view reply) {
  if (reply[3] == host_name) return 7U + static_cast<unsigned char>(reply[4]);
  return reply[3] == ipv6 ? 22 : 10;
}

}  // namespace socks

class Dial {
 public:
  Dial(EventLoop& loop, Route route, Dialled done)
      : route_(std::move(route)),
        done_(std::move(done)),
        socket_(std::make_unique<Socket>(loop)),
        deadline_(loop.after(dial_timeout, [this] { fail("timed out"); })) {
    const Url& first_hop = route_.proxy ? *route_.proxy : route_.server;
    socket_->connect(first_hop.host, first_hop.port, then(route_.proxy ? &Dial::greet_proxy : &Dial::secure));
  }

 private:
  using Step = void (Dial::*)();

  Socket::Done then(Step step) {
    return [this, step](const std::string& failure) {
      if (!failure.empty()) return fail(failure);
      (this->*step)();
    };
  }

  void greet_proxy() {
    if (route_.proxy->scheme == "socks5") return offer_socks_methods();
    if (!route_.proxy_tls) return request_tunnel();
    socket_->start_tls(*route_.proxy_tls, route_.proxy->host, then(&Dial::request_tunnel));
  }

  void request_tunnel() {
    const Url& proxy = *route_.proxy;
    std::string request =
        fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n", authority(route_.server.host, route_.server.port));
    if (!proxy.user.empty()) {
      request += fmt::format("Proxy-Authorization: Basic {}\r\n", encode_base64(proxy.user + ":" + proxy.password));
    }
    tunnel_reply_.emplace(HttpParser::Expect::ResponseHeader);
    socket_->write(request + "\r\n", then(&Dial::read_tunnel_reply));
  }

  void read_tunnel_reply() {
    socket_->read([this](std::string_view bytes, const std::string& failure) {
      if (!failure.empty()) return fail(failure);
      try {
        tunnel_reply_->feed(bytes);
      } catch (const HttpError& error) {
        return fail(error.what());
      }
      if (!tunnel_reply_->has_header()) return read_tunnel_reply();
      const int code = tunnel_reply_->message().code;
      if (code != 200) return fail(fmt::format("the proxy answered {} {}", code, reason_phrase(code)));
      secure();
    });
  }

  void offer_socks_methods() {
    std::string methods{socks::anonymous};
    if (!route_.proxy->user.empty()) methods += socks::with_password;
    ask_socks(socks::version + socks::with_length(methods), 2, &Dial::log_in_to_socks);
  }

  void log_in_to_socks() {
    if (socks_reply_[0] != socks::version) return fail("the proxy does not speak SOCKS5");
    if (socks_reply_[1] == socks::anonymous) return request_socks_connection();
    const Url& proxy = *route_.proxy;
    if (socks_reply_[1] != socks::with_password || proxy.user.empty()) return fail("the proxy wants a login");
    ask_socks(socks::login_version + socks::with_length(proxy.user) + socks::with_length(proxy.password), 2,
              &Dial::request_socks_connection);
  }

  void request_socks_connection() {
    if (socks_reply_[1] != 0) return fail("the proxy refused the login");
    ask_socks(socks::connect_request(route_.server), 5, &Dial::finish_socks);
  }

  void finish_socks() {
    if (socks_reply_[1] != 0) return fail(fmt::format("the proxy answered with error {:d}", socks_reply_[1]));
    await_socks(socks::connect_reply_size(socks_reply_), &Dial::secure);
  }

  void ask_socks(std::string request, std::size_t reply_size, Step next) {
    socks_reply_.clear();
    socket_->write(std::move(request), [this, reply_size, next](const std::string& failure) {
      if (!failure.empty()) return fail(failure);
      await_socks(reply_size, next);
    });
  }

  void await_socks(std::size_t reply_size, Step next) {
    if (socks_reply_.size() >= reply_size) return (this->*next)();
    socket_->read([this, reply_size, next](std::string_view bytes, const std::string& failure) {
      if (bytes.empty()) return fail(failure.empty() ? "the proxy closed the connection" : failure);
      socks_reply_ += bytes;
      await_socks(reply_size, next);
    });
  }

  void secure() {
    if (!route_.tls) return succeed();
    socket_->start_tls(*route_.tls, route_.server_name, then(&Dial::succeed));
  }

  void succeed() { finish({}); }

  void fail(const std::string& cause) {
    socket_.reset();
    finish(fmt::format("cannot connect to {}{}: {}", route_.server.text(),
                       route_.proxy ? " through " + route_.proxy->text() : "", cause));
  }

  // The callback may destroy this object.
  void finish(const std::string& failure) {
    deadline_.reset();
    const Dialled done = std::move(done_);
    done(std::move(socket_), failure);
  }

  Route route_;
  Dialled done_;
  std::unique_ptr<Socket> socket_;
  Pending deadline_;
  std::optional<HttpParser> tunnel_reply_;
  std::string socks_reply_;
};

}  // namespace

Pending dial(EventLoop& loop, Route route, Dialled done) {
  return std::make_shared<Dial>(loop, std::move(route), std::move(done));
}

}  // namespace jobflow::net
