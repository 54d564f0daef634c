// Makes and inspects serving certificates. All of them are passed in PEM.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/tls/key_pair.hpp"

namespace jobflow::net {

// A certificate is valid from this long before it is made, for machines whose clocks are behind.
inline constexpr std::chrono::hours certificate_backdating{1};

struct IssuedCertificate {
  std::string authority;
  KeyPair pair;
};

// Signed by an authority of its own, whose key is thrown away, so that it can never vouch for anything else.
IssuedCertificate issue_certificate(const std::string& host, std::chrono::sys_seconds now,
                                    std::chrono::seconds lifetime);

struct CertificateFacts {
  std::string authority;
  std::chrono::sys_seconds issued;
  std::chrono::sys_seconds expires;
};

// Nothing, unless the key fits, the certificate names `host`, and an authority in `bundle` has signed it.
std::optional<CertificateFacts> inspect_certificate(const KeyPair& pair, const std::string& host,
                                                    std::string_view bundle);

// Each certificate that can be read, always spelled the same way.
std::vector<std::string> split_bundle(std::string_view bundle);

}  // namespace jobflow::net
