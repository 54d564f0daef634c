#include "kube/client/client.hpp"

#include "kube/client/transport.hpp"

namespace jobflow::kube {
namespace {

std::unique_ptr<Transport> make_transport(net::EventLoop& loop, const Config& config, const std::string& user_agent) {
  try {
    return std::make_unique<Transport>(loop, config, user_agent);
  } catch (const std::runtime_error& error) {
    throw ConfigError("cannot use the settings for " + config.server + ": " + error.what());
  }
}

}  // namespace

Client::Client(net::EventLoop& loop, const Config& config, const ClientOptions& options)
    : transport_(make_transport(loop, config, options.user_agent)),
      dispatcher_(loop, {options.max_in_flight, options.qps, options.burst},
                  [this](std::shared_ptr<const Request> request, Duration timeout, Dispatcher::Done done) {
                    return transport_->exchange(std::move(request), timeout, {.ended = std::move(done)});
                  }) {}

Client::~Client() = default;

void Client::send(Request request, std::function<void(Response)> done) {
  dispatcher_.send(std::move(request), std::move(done));
}

Pending Client::stream(Request request, StreamHandler handler) {
  const Duration timeout = request.timeout;
  return transport_->exchange(std::make_shared<const Request>(std::move(request)), timeout, std::move(handler));
}

Pending Client::websocket(Request request, std::string_view subprotocol, StreamHandler handler) {
  const Duration timeout = request.timeout;
  return transport_->exchange(std::make_shared<const Request>(std::move(request)), timeout, std::move(handler),
                              subprotocol);
}

}  // namespace jobflow::kube
