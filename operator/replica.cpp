#include "replica.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/log.hpp"
#include "base/system.hpp"
#include "installed_names.hpp"
#include "monitoring.hpp"

namespace jobflow::app {
namespace {

// With the release of the lease, well within the 30 seconds that a pod has to stop.
constexpr std::chrono::seconds drain_timeout{10};

}  // namespace

Replica::Replica(Flags flags, const kube::Config& config)
    : flags_(std::move(flags)),
      // A restarted container has the same host name, but must not pass for the holder of the lease.
      identity_(fmt::format("{}_{:016x}", host_name(), loop_.random())),
      client_(loop_, config,
              {.user_agent = "jobflow-operator/" JOBFLOW_VERSION, .qps = flags_.api_qps, .burst = flags_.api_burst}),
      controller_(client_, loop_, network_,
                  {.namespaces = flags_.namespaces,
                   .topology_levels = flags_.topology_levels,
                   .images = flags_.images,
                   .instance = identity_}) {
  loop_.on_termination([this] { shut_down(); });
  open_ports(config.ns);
  log::info("jobflow-operator " JOBFLOW_VERSION " is starting, on {}", config.server);
  if (!flags_.leader_elect) {
    lead();
    return;
  }
  const auto lost = [this] {
    exit_status_ = EXIT_FAILURE;
    loop_.stop();
  };
  const std::string& ns = flags_.leader_elect_namespace.empty() ? config.ns : flags_.leader_elect_namespace;
  elector_.emplace(client_, loop_, kube::LeaseOptions{.ns = ns, .name = installed::lease, .identity = identity_},
                   kube::LeaderHandler{.started = [this] { lead(); }, .lost = lost});
}

int Replica::run() {
  loop_.run();
  return exit_status_;
}

void Replica::open_ports(const std::string& own_namespace) {
  const auto on_port = [this](std::uint16_t port) {
    return net::ServerOptions{.address = flags_.bind_address, .port = port, .limits = monitoring_limits};
  };
  if (flags_.health_port != 0) {
    health_.emplace(loop_, on_port(flags_.health_port), [this](const net::ServerRequest& request) {
      return answer_health(request, obstacle_to_readiness());
    });
  }
  if (flags_.metrics_port != 0) metrics_.emplace(loop_, on_port(flags_.metrics_port), answer_metrics);
  if (flags_.webhook_port != 0) {
    controller_.watch_kinds();
    admission::Lookups lookups{
        .template_exists = [this](std::string_view ns, std::string_view name) { return template_may_exist(ns, name); },
        .describe = [this](const model::JobKind& kind) { return controller_.describe(kind); },
        .obstacle = [this](const model::JobKind& kind) { return controller_.why_unusable(kind); }};
    webhook_.emplace(client_, loop_, flags_, own_namespace, std::move(lookups));
  }
}

void Replica::lead() {
  stage_ = Stage::Leading;
  controller_.lead([this] { return may_write(); });
}

bool Replica::may_write() const {
  return stage_ != Stage::Leaving && (!elector_ || elector_->leading());
}

// A second signal cuts the present wait short.
void Replica::shut_down() {
  if (stage_ == Stage::Leaving) return loop_.stop();
  log::info("shutting down");
  if (stage_ != Stage::Leading) return leave();
  stage_ = Stage::Draining;
  drain_deadline_ = loop_.after(drain_timeout, [this] {
    log::warning("some statuses are still unwritten; the next leader works them out from the jobs");
    leave();
  });
  controller_.drain([this] { leave(); });
}

void Replica::leave() {
  if (std::exchange(stage_, Stage::Leaving) == Stage::Leaving) return;
  drain_deadline_.reset();
  if (!elector_) return loop_.stop();
  elector_->release([this] { loop_.stop(); });
}

std::string_view Replica::obstacle_to_readiness() const {
  if (stage_ == Stage::Draining || stage_ == Stage::Leaving) return "shutting down";
  if (!controller_.synced()) return "the caches have not synced";
  if (webhook_ && !webhook_->ready()) return "the webhook has no trusted certificate";
  return {};
}

// The webhook warns of a missing template only where the cache can tell.
bool Replica::template_may_exist(std::string_view ns, std::string_view name) const {
  const bool watched = flags_.namespaces.empty() || std::ranges::count(flags_.namespaces, ns) > 0;
  return !watched || !controller_.synced() || controller_.has_template(ns, name);
}

}  // namespace jobflow::app
