#include "net/tls/certificate.hpp"

#include <fmt/core.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <cstdint>
#include <ctime>

#include "net/tls/openssl.hpp"

namespace jobflow::net {
namespace {

using openssl::Owned;
using openssl::require;
using std::chrono::sys_seconds;

struct Party {
  Owned<EVP_PKEY> key;
  Owned<X509> certificate;
};

Party draft(std::string_view role, sys_seconds from, sys_seconds until) {
  Party party{Owned<EVP_PKEY>(EVP_EC_gen("P-256")), Owned<X509>(X509_new())};
  X509* certificate = party.certificate.get();
  std::uint64_t serial = 0;
  require(
      party.key && certificate != nullptr && RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) == 1,
      "cannot make a key");
  // Old and new authorities share a bundle, so their names must differ.
  const std::string name = fmt::format("{} {:016x}", role, serial);
  require(X509_set_version(certificate, X509_VERSION_3) == 1 &&
              ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial | 1U) == 1 &&
              X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_ASC,
                                         reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0) == 1 &&
              ASN1_TIME_set(X509_getm_notBefore(certificate), from.time_since_epoch().count()) != nullptr &&
              ASN1_TIME_set(X509_getm_notAfter(certificate), until.time_since_epoch().count()) != nullptr &&
              X509_set_pubkey(certificate, party.key.get()) == 1,
          "cannot fill in a certificate");
  return party;
}

void sign(const Party& subject, const Party& issuer, const std::vector<std::pair<int, std::string>>& extensions) {
  X509* certificate = subject.certificate.get();
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const std::unique_ptr<X509_EXTENSION, decltype(&X509_EXTENSION_free)> extension(
        X509V3_EXT_nconf_nid(nullptr, &context, id, value.c_str()), X509_EXTENSION_free);
    require(extension && X509_add_ext(certificate, extension.get(), -1) == 1,
            "cannot put " + value + " in a certificate");
  }
  require(X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get())) == 1 &&
              X509_sign(certificate, issuer.key.get(), EVP_sha256()) > 0,
          "cannot sign a certificate");
}

sys_seconds to_time(const ASN1_TIME* time) {
  std::tm fields{};
  return sys_seconds(std::chrono::seconds(ASN1_TIME_to_tm(time, &fields) == 1 ? timegm(&fields) : 0));
}

}  // namespace

IssuedCertificate issue_certificate(const std::string& host, sys_seconds now, std::chrono::seconds lifetime) {
  const Party authority = draft("webhook authority", now - certificate_backdating, now + lifetime);
  sign(authority, authority,
       {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
        {NID_key_usage, "critical,keyCertSign"},
        {NID_subject_key_identifier, "hash"}});
  const Party server = draft("webhook server", now - certificate_backdating, now + lifetime);
  sign(server, authority,
       {{NID_basic_constraints, "critical,CA:FALSE"},
        {NID_key_usage, "critical,digitalSignature"},
        {NID_ext_key_usage, "serverAuth"},
        {NID_authority_key_identifier, "keyid"},
        {NID_subject_alt_name, "DNS:" + host}});
  return {openssl::to_pem(*authority.certificate),
          {openssl::to_pem(*server.certificate), openssl::to_pem(*server.key)}};
}

std::optional<CertificateFacts> inspect_certificate(const KeyPair& pair, const std::string& host,
                                                    std::string_view bundle) {
  const auto chain = openssl::read_certificates(pair.certificate);
  const auto key = openssl::read_key(pair.key);
  if (chain.empty() || !key) return std::nullopt;
  X509* certificate = chain.front().get();

  std::optional<CertificateFacts> facts;
  if (X509_check_private_key(certificate, key.get()) == 1 &&
      X509_check_host(certificate, host.data(), host.size(), X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, nullptr) == 1) {
    for (const auto& authority : openssl::read_certificates(bundle)) {
      if (X509_verify(certificate, X509_get0_pubkey(authority.get())) != 1) continue;
      facts = {openssl::to_pem(*authority), to_time(X509_get0_notBefore(certificate)) + certificate_backdating,
               to_time(X509_get0_notAfter(certificate))};
    }
  }
  ERR_clear_error();
  return facts;
}

std::vector<std::string> split_bundle(std::string_view bundle) {
  std::vector<std::string> certificates;
  for (const auto& certificate : openssl::read_certificates(bundle))
    certificates.push_back(openssl::to_pem(*certificate));
  return certificates;
}

}  // namespace jobflow::net
