// TLS settings that many connections share.
#pragma once

#include <memory>
#include <string>

#include "net/tls/key_pair.hpp"
#include "net/tls/openssl.hpp"

namespace jobflow::net {

// A context allows only TLS 1.2 or later. Copies share it, so they are cheap.
class TlsContext {
 public:
  // Both throw std::runtime_error for a certificate or key that cannot be used. A client's pair may be empty.
  static TlsContext for_client(const ServerTrust& trust, const KeyPair& pair);
  static TlsContext for_server(const KeyPair& pair);

  // Also trusts the system's authorities. A client whose ServerTrust names no authority trusts them already.
  void trust_system();

  // A client's session accepts only a certificate for `peer`, a host name or an IP address. Servers leave `peer` empty.
  openssl::Owned<SSL> session(const std::string& peer) const;

 private:
  TlsContext();
  void present(const KeyPair& pair);

  std::shared_ptr<SSL_CTX> context_;
};

}  // namespace jobflow::net
