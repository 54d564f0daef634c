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

// The limits leave out streams and Lease requests.
struct ClientOptions {
  std::string user_agent = "jobflow";
  std::size_t max_in_flight = 160;  // above all that the lanes of flows let through
  double qps = 0;                   // 0: no limit
  std::size_t burst = 1;
};

// Must outlive its streams.
class Client : public Api {
 public:
  // Connects only when asked for something. Throws ConfigError for a certificate, key or token that cannot be used.
  Client(net::EventLoop& loop, const Config& config, const ClientOptions& options = {});
  ~Client() override;
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void send(Request request, std::function<void(Response)> done) override;
  [[nodiscard]] Pending stream(Request request, StreamHandler handler) override;
  // As stream(), for a GET that becomes a WebSocket. Each chunk is one message, and no message is sent.
  [[nodiscard]] Pending websocket(Request request, std::string_view subprotocol, StreamHandler handler);

 private:
  std::unique_ptr<Transport> transport_;
  Dispatcher dispatcher_;
};

}  // namespace jobflow::kube
