// A small HTTP/1.1 server for health checks, metrics, admission webhooks and the web view.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "net/event_loop.hpp"
#include "net/tls/key_pair.hpp"

namespace jobflow::net {

// The views last until the handler returns.
struct ServerRequest {
  std::string_view method;
  std::string_view path;  // without the query
  std::string_view body;
  // Headers, each empty if it is absent.
  std::string_view host;
  std::string_view origin;
  std::string_view authorization;
};

struct ServerReply {
  int code = 200;
  std::string content_type = "text/plain; charset=utf-8";
  std::string body;
  std::string more_headers;  // whole header lines; they are not escaped, so never put a request's text in them
};

// Exceeding a limit ends only one connection. The comment beside each limit says how.
struct ServerLimits {
  std::size_t body_size = std::size_t{8} << 20U;     // 413
  std::size_t all_bodies = std::size_t{32} << 20U;   // summed over all unanswered requests: 503
  std::uint32_t header_size = 32U << 10U;            // 431
  std::size_t connections = 128;                     // the one whose client has been silent longest is closed
  Duration request_time = std::chrono::seconds(10);  // from the first byte to the end of the reply: closed
  Duration idle_time = std::chrono::seconds(120);    // longer than Go's clients keep a connection: closed
};

struct ServerOptions {
  std::string address;     // empty: listen on every address
  std::uint16_t port = 0;  // 0: any that is free
  bool tls = false;        // with TLS, connections are closed until set_certificate() has been called
  ServerLimits limits;
};

class Server {
 public:
  // An exception from the handler is logged and answered with 500. The handler must not destroy the Server.
  using Handler = std::function<ServerReply(const ServerRequest&)>;

  // Listens at once. Throws std::runtime_error if it cannot.
  Server(EventLoop& loop, const ServerOptions& options, Handler handler);
  ~Server();
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  std::uint16_t port() const;
  // Sets the certificate for new connections. Throws std::runtime_error, and keeps the old one, if it cannot be used.
  void set_certificate(const KeyPair& pair);

 private:
  class Connection;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jobflow::net
