// The rules by which a serving certificate is replaced without a moment in which it is not trusted. No I/O.
//
// A successor is first only announced: its authority joins the bundle. It takes over once the bundle is published and
// has had time to reach every API server. The old authority stays until the next successor is announced.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "net/tls/key_pair.hpp"

namespace jobflow::net {

inline constexpr std::chrono::days certificate_lifetime{365};
inline constexpr std::chrono::days certificate_renewal_margin{120};
inline constexpr std::chrono::minutes certificate_settling_time{10};

// The certificates that all replicas share through their Secret.
struct CertificateSet {
  std::string authorities;
  KeyPair current;
  KeyPair successor;
};

// The set that should replace `set` now, if any. `published` says that clients have been given all its authorities.
std::optional<CertificateSet> rotate(const CertificateSet& set, const std::string& host, std::chrono::sys_seconds now,
                                     bool published);

// Returns the bundle that clients should trust in place of `bundle`. Just after a set is made anew, as when its Secret
// was deleted, a replica may still serve an older certificate, so the authorities in `bundle` are kept for a while.
std::string bundle_to_publish(const CertificateSet& set, const std::string& host, std::chrono::sys_seconds now,
                              std::string_view bundle);

bool holds_all(std::string_view bundle, std::string_view authorities);

}  // namespace jobflow::net
