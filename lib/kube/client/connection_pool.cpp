#include "kube/client/connection_pool.hpp"

namespace jobflow::kube {
namespace {

// Shorter than the idle limits of the API server (90 s) and of common load balancers (60 s), so that we close first.
constexpr Duration max_idle = std::chrono::seconds(30);

}  // namespace

ConnectionPool::ConnectionPool(net::EventLoop& loop, const Config& config)
    : loop_(loop),
      trust_(config.trust),
      route_{.server = net::parse_url(config.server, "https"), .proxy = config.proxy} {
  route_.server_name = trust_.server_name.empty() ? route_.server.host : trust_.server_name;
  if (route_.proxy && route_.proxy->scheme == "https") {
    // A proxy may have its certificate from the system's authorities or, as client-go expects, from the cluster's.
    route_.proxy_tls = net::TlsContext::for_client({.ca = trust_.ca, .insecure = trust_.insecure}, {});
    route_.proxy_tls->trust_system();
  }
  use_key_pair(config.identity.key_pair);
}

std::unique_ptr<net::Socket> ConnectionPool::take_idle() {
  while (!idle_.empty()) {
    Idle last = std::move(idle_.back());
    idle_.pop_back();
    if (loop_.now() - last.since < max_idle && last.socket->quiet()) return std::move(last.socket);
  }
  return nullptr;
}

void ConnectionPool::give_back(std::unique_ptr<net::Socket> socket, std::uint64_t generation) {
  if (generation != generation_) return;
  idle_.push_back({std::move(socket), loop_.now()});
  if (!expiry_) close_expired();
}

void ConnectionPool::retire_all() {
  idle_.clear();
  ++generation_;
}

void ConnectionPool::use_key_pair(const net::KeyPair& pair) {
  if (route_.server.scheme == "https") route_.tls = net::TlsContext::for_client(trust_, pair);
  retire_all();
}

void ConnectionPool::close_expired() {
  const Instant now = loop_.now();
  while (!idle_.empty() && now - idle_.front().since >= max_idle) idle_.pop_front();
  expiry_ = idle_.empty() ? nullptr : loop_.after(idle_.front().since + max_idle - now, [this] { close_expired(); });
}

}  // namespace jobflow::kube
