// What the two ends of a TLS connection present and trust.
#pragma once

#include <string>

namespace jobflow::net {

// A certificate and its private key, both in PEM.
struct KeyPair {
  std::string certificate;
  std::string key;

  bool empty() const { return certificate.empty(); }
  bool operator==(const KeyPair&) const = default;
};

struct ServerTrust {
  std::string ca;           // in PEM; empty: the system's authorities
  std::string server_name;  // empty: the server's host
  bool insecure = false;
};

}  // namespace jobflow::net
