#include "net/tls/certificate_rotation.hpp"

#include <algorithm>

#include "net/tls/certificate.hpp"

namespace jobflow::net {

std::optional<CertificateSet> rotate(const CertificateSet& set, const std::string& host, std::chrono::sys_seconds now,
                                     bool published) {
  const auto unexpired = [&](const KeyPair& pair) {
    const auto facts = inspect_certificate(pair, host, set.authorities);
    return facts && now < facts->expires ? facts : std::nullopt;
  };
  const auto current = unexpired(set.current);
  const auto successor = unexpired(set.successor);

  if (successor) {
    const bool settled = published && now - successor->issued >= certificate_settling_time;
    if (current && !settled) return std::nullopt;
    return CertificateSet{.authorities = set.authorities, .current = set.successor};
  }
  if (current && current->expires - now > certificate_renewal_margin) return std::nullopt;
  const IssuedCertificate fresh = issue_certificate(host, now, certificate_lifetime);
  if (!current) return CertificateSet{.authorities = fresh.authority, .current = fresh.pair};
  return CertificateSet{
      .authorities = current->authority + fresh.authority, .current = set.current, .successor = fresh.pair};
}

std::string bundle_to_publish(const CertificateSet& set, const std::string& host, std::chrono::sys_seconds now,
                              std::string_view bundle) {
  std::string wanted = set.authorities;
  const auto current = inspect_certificate(set.current, host, set.authorities);
  if (current && now - current->issued >= certificate_settling_time) return wanted;
  // Replicas whose clocks differ must not undo each other: while this one only adds, another may already drop.
  if (holds_all(bundle, wanted)) return std::string(bundle);
  for (const std::string& authority : split_bundle(bundle)) {
    if (!holds_all(wanted, authority)) wanted += authority;
  }
  return wanted;
}

bool holds_all(std::string_view bundle, std::string_view authorities) {
  const std::vector<std::string> held = split_bundle(bundle);
  return std::ranges::all_of(split_bundle(authorities), [&](const std::string& authority) {
    return std::ranges::find(held, authority) != held.end();
  });
}

}  // namespace jobflow::net
