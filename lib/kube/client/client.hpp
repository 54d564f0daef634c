// The Api of a real server, over HTTP/1.1.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "kube/api.hpp"
#include "kube/client/config.hpp"
#include "kube/client/dispatcher.hpp"
#include "net/event_loop.hpp"

namespace jobflow::kube {

class Transport;

// Streams and Lease requests do not count toward these limits.
struct ClientOptions {
  std::string user_agent = "jobflow";
  std::size_t max_in_flight = 160;  // more than the controller's Lanes let through together
  double qps = 0;                   // 0: no limit
  std::size_t burst = 1;
};

// A Client must outlive the streams that it has opened.
class Client : public Api {
 public:
  // Connects only when asked for something. Throws ConfigError for a certificate, key or token that cannot be used.
  Client(net::EventLoop& loop, const Config& config, const ClientOptions& options = {});
  ~Client() override;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void send(Request request, std::function<void(Response)> done) override;
  [[nodiscard]] Pending stream(Request request, StreamHandler handler) override;
  // Like stream(), for a GET that becomes a WebSocket. Each chunk is one message. The client only listens.
  [[nodiscard]] Pending websocket(Request request, std::string_view subprotocol, StreamHandler handler);

 private:
  std::unique_ptr<Transport> transport_;
  Dispatcher dispatcher_;
};

}  // namespace jobflow::kube
