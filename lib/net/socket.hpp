// TCP and TLS, with Asio kept behind plain callbacks. Destroying a Socket or Listener closes it; no callback follows.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "net/event_loop.hpp"
#include "net/tls/tls.hpp"

namespace jobflow::net {

// A Socket does one operation at a time, and has no deadlines of its own. All but connect() need it to be
// connected. `failure` is empty on success.
class Socket {
 public:
  using Done = std::function<void(const std::string& failure)>;
  // `bytes` last for the call. With no failure, empty `bytes` mean that the peer has closed.
  using Received = std::function<void(std::string_view bytes, const std::string& failure)>;

  explicit Socket(EventLoop& loop);
  ~Socket();
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;

  void connect(const std::string& host, std::uint16_t port, Done done);
  // This may be called twice: for TLS to a proxy, and then for TLS to the server through that proxy.
  void start_tls(const TlsContext& tls, const std::string& peer, Done done);
  void accept_tls(const TlsContext& tls, Done done);
  void write(std::string bytes, Done done);
  void read(Received received);

  // False if the peer has closed, or has sent something that nobody asked for.
  bool quiet() const;

 private:
  friend class Listener;
  class Stream;
  std::shared_ptr<Stream> stream_;
};

bool is_ip_address(const std::string& text);

class Listener {
 public:
  // An empty address means all, and port 0 any that is free. Throws std::runtime_error.
  Listener(EventLoop& loop, const std::string& address, std::uint16_t port,
           std::function<void(std::unique_ptr<Socket>)> accepted);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  std::uint16_t port() const;

 private:
  class Acceptor;
  std::shared_ptr<Acceptor> acceptor_;
};

}  // namespace jobflow::net
