#include "kube/client/connection_pool.hpp"

#include "base/log.hpp"
#include "base/system.hpp"

namespace jobflow::kube {
namespace {

// Shorter than the idle limits of the API server (90 s) and of common load balancers (60 s), so that we close first.
constexpr Duration max_idle = std::chrono::seconds(30);
constexpr Duration certificate_file_period = std::chrono::minutes(1);

void reread(const std::string& path, std::string& pem) {
  if (path.empty()) return;
  pem = read_file(path);
  // With no authority, the system's would be trusted.
  if (pem.empty()) throw std::runtime_error(path + " is empty");
}

}  // namespace

ConnectionPool::ConnectionPool(net::EventLoop& loop, const Config& config)
    : loop_(loop),
      files_(config.certificate_files),
      next_file_read_(loop.now() + certificate_file_period),
      trust_(config.trust),
      route_{.server = net::parse_url(config.server, "https"), .proxy = config.proxy} {
  route_.server_name = trust_.server_name.empty() ? route_.server.host : trust_.server_name;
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

void ConnectionPool::use_certificates(const net::ServerTrust& trust, const net::KeyPair& pair) {
  if (route_.server.scheme == "https") route_.tls = net::TlsContext::for_client(trust, pair);
  if (route_.proxy && route_.proxy->scheme == "https") {
    // A proxy may have its certificate from the system's authorities or, as client-go expects, from the cluster's.
    route_.proxy_tls = net::TlsContext::for_client({.ca = trust.ca, .insecure = trust.insecure}, {});
    route_.proxy_tls->trust_system();
  }
  trust_ = trust;
  key_pair_ = pair;
  retire_all();
}

void ConnectionPool::follow_certificate_files() {
  if (loop_.now() < next_file_read_) return;
  next_file_read_ = loop_.now() + certificate_file_period;
  net::ServerTrust trust = trust_;
  net::KeyPair pair = key_pair_;
  try {
    reread(files_.authority, trust.ca);
    reread(files_.certificate, pair.certificate);
    reread(files_.key, pair.key);
    if (trust.ca == trust_.ca && pair == key_pair_) return;
    use_certificates(trust, pair);
    log::info("the certificates for {} have changed", route_.server.text());
  } catch (const std::runtime_error& error) {
    log::warning("keeping the old certificates: {}", error.what());
  }
}

void ConnectionPool::close_expired() {
  const Instant now = loop_.now();
  while (!idle_.empty() && now - idle_.front().since >= max_idle) idle_.pop_front();
  expiry_ = idle_.empty() ? nullptr : loop_.after(idle_.front().since + max_idle - now, [this] { close_expired(); });
}

}  // namespace jobflow::kube
