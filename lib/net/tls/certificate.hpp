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

// Each certificate is signed by a new authority whose key is then thrown away, so it can never sign anything else.
IssuedCertificate issue_certificate(const std::string& host, std::chrono::sys_seconds now,
                                    std::chrono::seconds lifetime);

struct CertificateFacts {
  std::string authority;
  std::chrono::sys_seconds issued;
  std::chrono::sys_seconds expires;
};

// Returns nothing unless the key fits, the certificate names `host`, and an authority in `bundle` has signed it.
std::optional<CertificateFacts> inspect_certificate(const KeyPair& pair, const std::string& host,
                                                    std::string_view bundle);

// Returns each readable certificate of the bundle, written anew so that equal certificates have equal texts.
std::vector<std::string> split_bundle(std::string_view bundle);

}  // namespace jobflow::net
