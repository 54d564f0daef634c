// Keeps connections to one server open between requests.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "kube/client/config.hpp"
#include "net/dial.hpp"

namespace jobflow::kube {

class ConnectionPool {
 public:
  // Throws std::runtime_error for a certificate or key that cannot be used.
  ConnectionPool(net::EventLoop& loop, const Config& config);

  const net::Url& server() const { return route_.server; }

  // The connection used last that still looks alive, or null.
  std::unique_ptr<net::Socket> take_idle();
  [[nodiscard]] Pending open(net::Dialled done) { return net::dial(loop_, route_, std::move(done)); }
  // `generation` is the pool's from when the connection was taken or opened.
  void give_back(std::unique_ptr<net::Socket> socket, std::uint64_t generation);
  std::uint64_t generation() const { return generation_; }

  // No connection that exists now is used for another request.
  void retire_all();
  void use_key_pair(const net::KeyPair& pair) { use_certificates(trust_, pair); }
  // Reads them again, if it has not for a minute or has since been given cause to doubt them.
  void follow_certificate_files();
  void doubt_certificates() { next_file_read_ = loop_.now(); }

 private:
  struct Idle {
    std::unique_ptr<net::Socket> socket;
    Instant since;
  };

  void use_certificates(const net::ServerTrust& trust, const net::KeyPair& pair);
  void close_expired();

  net::EventLoop& loop_;
  CertificateFiles files_;
  Instant next_file_read_;
  net::ServerTrust trust_;
  net::KeyPair key_pair_;
  net::Route route_;
  std::deque<Idle> idle_;
  std::uint64_t generation_ = 0;
  Pending expiry_;
};

}  // namespace jobflow::kube
