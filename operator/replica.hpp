// One process of the operator. It joins the controller, the ports and the lease, and decides when to act and how to
// stop.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "controller/controller.hpp"
#include "flags.hpp"
#include "kube/client/client.hpp"
#include "kube/lease.hpp"
#include "net/event_loop.hpp"
#include "net/server.hpp"
#include "net/socket_probe.hpp"
#include "webhook_server.hpp"

namespace jobflow::app {

class Replica {
 public:
  // Throws std::runtime_error for credentials, a port or a certificate that it cannot use.
  Replica(Flags flags, const kube::Config& config);

  // Returns the exit status, after a signal or the loss of the lease.
  int run();

 private:
  enum class Stage : std::uint8_t { StandingBy, Leading, Draining, Leaving };

  void open_ports(const std::string& own_namespace);
  void lead();
  bool may_write() const;
  void shut_down();
  void leave();
  std::string_view obstacle_to_readiness() const;
  bool template_may_exist(std::string_view ns, std::string_view name) const;

  Flags flags_;
  net::EventLoop loop_;
  std::string identity_;
  kube::Client client_;
  net::SocketProbe network_{loop_};
  controller::Controller controller_;
  std::optional<net::Server> health_;
  std::optional<net::Server> metrics_;
  std::optional<WebhookServer> webhook_;
  std::optional<kube::LeaderElector> elector_;
  Stage stage_ = Stage::StandingBy;
  Pending drain_deadline_;
  int exit_status_ = 0;
};

}  // namespace jobflow::app
