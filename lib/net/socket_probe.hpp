// Network checks over real sockets.
#pragma once

#include "net/event_loop.hpp"
#include "net/probe.hpp"

namespace jobflow::net {

class SocketProbe : public NetworkProbe {
 public:
  explicit SocketProbe(EventLoop& loop) : loop_(loop) {}

  [[nodiscard]] Pending check(const Endpoint& endpoint, std::function<void(std::string failure)> done) override;

 private:
  EventLoop& loop_;
};

}  // namespace jobflow::net
