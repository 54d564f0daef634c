#include "net/socket_probe.hpp"

#include <fmt/core.h>
#include <boost/algorithm/string/predicate.hpp>

#include "net/http.hpp"
#include "net/socket.hpp"
#include "net/url.hpp"

namespace jobflow::net {
namespace {

constexpr Duration check_timeout = std::chrono::milliseconds(1900);
constexpr std::uint32_t max_reply_header = 32U << 10U;

using Done = std::function<void(std::string)>;

std::string objection_to(const Endpoint& endpoint) {
  if (!is_ip_address(endpoint.ip)) return "not an IP address";
  const auto& http = endpoint.http;
  const bool has_header = http && !http->header_name.empty();
  return has_header && !is_valid_header(http->header_name, http->header_value) ? "the header is not valid HTTP" : "";
}

std::string request_for(const Endpoint& endpoint) {
  const HttpCheck& http = *endpoint.http;
  std::string request = fmt::format("GET {} HTTP/1.1\r\nConnection: close\r\n", escape_target(http.path));
  if (!boost::iequals(http.header_name, "Host")) {
    request += fmt::format("Host: {}\r\n", authority(endpoint.ip, endpoint.port));
  }
  if (!http.header_name.empty()) request += fmt::format("{}: {}\r\n", http.header_name, http.header_value);
  return request + "\r\n";
}

class Check {
 public:
  Check(EventLoop& loop, const Endpoint& endpoint, Done done)
      : done_(std::move(done)),
        socket_(std::make_unique<Socket>(loop)),
        deadline_(loop.after(check_timeout, [this] { finish("timed out"); })) {
    socket_->connect(endpoint.ip, endpoint.port, [this, endpoint](const std::string& failure) {
      if (!failure.empty() || !endpoint.http) return finish(failure);
      ask(request_for(endpoint));
    });
  }

 private:
  void ask(std::string request) {
    socket_->write(std::move(request), [this](const std::string& failure) {
      if (!failure.empty()) return finish(failure);
      read();
    });
  }

  void read() {
    socket_->read([this](std::string_view bytes, const std::string& failure) {
      if (!failure.empty()) return finish(failure);
      try {
        reply_.feed(bytes);
      } catch (const HttpError& error) {
        return finish(error.what());
      }
      if (!reply_.has_header()) return read();
      const int code = reply_.message().code;
      finish(code >= 200 && code < 400 ? "" : fmt::format("HTTP {}", code));
    });
  }

  void finish(std::string failure) {
    socket_.reset();
    deadline_.reset();
    const Done done = std::move(done_);
    done(std::move(failure));
  }

  Done done_;
  std::unique_ptr<Socket> socket_;
  Pending deadline_;
  HttpParser reply_{HttpParser::Expect::ResponseHeader, HttpParser::any_size, max_reply_header};
};

}  // namespace

Pending SocketProbe::check(const Endpoint& endpoint, Done done) {
  if (std::string objection = objection_to(endpoint); !objection.empty()) {
    return loop_.after(Duration::zero(),
                       [done = std::move(done), objection = std::move(objection)] { done(objection); });
  }
  return std::make_shared<Check>(loop_, endpoint, std::move(done));
}

}  // namespace jobflow::net
