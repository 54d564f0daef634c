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

  // Takes the most recently used connection that still looks alive, or returns null.
  std::unique_ptr<net::Socket> take_idle();
  [[nodiscard]] Pending open(net::Dialled done) { return net::dial(loop_, route_, std::move(done)); }
  // Pass what generation() was when the connection was taken or opened. A connection that was retired since is closed.
  void give_back(std::unique_ptr<net::Socket> socket, std::uint64_t generation);
  std::uint64_t generation() const { return generation_; }

  // Makes sure that no connection which exists now is used for another request.
  void retire_all();
  void use_key_pair(const net::KeyPair& pair) { use_certificates(trust_, pair); }
  // Reads the certificate files again if a minute has passed since the last read, or doubt_certificates() was called.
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
