// Opens a connection to a server: TCP, then a tunnel through any proxy, then TLS.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "net/socket.hpp"
#include "net/url.hpp"

namespace jobflow::net {

struct Route {
  Url server;
  std::string server_name;        // what the server's certificate must name
  std::optional<TlsContext> tls;  // absent for an http:// server
  std::optional<Url> proxy;
  std::optional<TlsContext> proxy_tls;  // for an https:// proxy
};

// dial() gives up after ten seconds. After any failure `socket` is null.
using Dialled = std::function<void(std::unique_ptr<Socket> socket, const std::string& failure)>;
[[nodiscard]] Pending dial(EventLoop& loop, Route route, Dialled done);

}  // namespace jobflow::net
