// Network checks over real sockets.
#pragma once

#include "kube/net/event_loop.hpp"
#include "kube/probe.hpp"

namespace jobflow::kube {

class SocketProbe : public NetworkProbe {
 public:
  explicit SocketProbe(EventLoop& loop) : loop_(loop) {}

  [[nodiscard]] Pending check(const Endpoint& endpoint, std::function<void(std::string failure)> done) override;

 private:
  EventLoop& loop_;
};

}  // namespace jobflow::kube
