#include "net/tls/tls.hpp"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace jobflow::net {

using openssl::require;

TlsContext::TlsContext() : context_(SSL_CTX_new(TLS_method()), openssl::Free()) {
  require(context_ != nullptr, "cannot set up TLS");
  SSL_CTX_set_min_proto_version(context_.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context_.get(), SSL_OP_NO_RENEGOTIATION);
  // Connections are kept alive, so a cache of sessions would cost memory and save nothing.
  SSL_CTX_set_session_cache_mode(context_.get(), SSL_SESS_CACHE_OFF);
}

TlsContext TlsContext::for_client(const ServerTrust& trust, const KeyPair& pair) {
  TlsContext tls;
  SSL_CTX* context = tls.context_.get();
  SSL_CTX_set_verify(context, trust.insecure ? SSL_VERIFY_NONE : SSL_VERIFY_PEER, nullptr);
  if (!trust.ca.empty()) {
    const auto authorities = openssl::read_certificates(trust.ca);
    require(!authorities.empty(), "the certificate authority holds no PEM certificate");
    X509_STORE* store = SSL_CTX_get_cert_store(context);
    // As in Go, any certificate that the user names is an anchor, even one that is not a root.
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    for (const auto& ca : authorities) require(X509_STORE_add_cert(store, ca.get()) == 1, "cannot trust an authority");
  } else if (!trust.insecure) {
    tls.trust_system();
  }
  if (!pair.empty()) tls.present(pair);
  return tls;
}

TlsContext TlsContext::for_server(const KeyPair& pair) {
  TlsContext tls;
  tls.present(pair);
  return tls;
}

void TlsContext::trust_system() {
  require(SSL_CTX_set_default_verify_paths(context_.get()) == 1, "cannot load the system's certificate authorities");
}

void TlsContext::present(const KeyPair& pair) {
  const auto chain = openssl::read_certificates(pair.certificate);
  const auto key = openssl::read_key(pair.key);
  require(!chain.empty(), "the certificate is not in PEM form");
  require(key != nullptr, "the key is not in PEM form, or needs a passphrase");
  require(X509_check_private_key(chain.front().get(), key.get()) == 1, "the key does not belong to the certificate");
  require(SSL_CTX_use_certificate(context_.get(), chain.front().get()) == 1, "cannot use the certificate");
  require(SSL_CTX_use_PrivateKey(context_.get(), key.get()) == 1, "cannot use the key");
  for (std::size_t at = 1; at < chain.size(); ++at) {
    require(SSL_CTX_add1_chain_cert(context_.get(), chain[at].get()) == 1, "cannot use the certificate's chain");
  }
}

openssl::Owned<SSL> TlsContext::session(const std::string& peer) const {
  openssl::Owned<SSL> session(SSL_new(context_.get()));
  require(session != nullptr, "cannot begin a TLS session");
  SSL_set_mode(session.get(),
               SSL_MODE_RELEASE_BUFFERS | SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // An address is matched against IP SANs, and is never sent as SNI.
  if (peer.empty() || X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), peer.c_str()) == 1) return session;
  SSL_set_hostflags(session.get(), X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  require(SSL_set1_host(session.get(), peer.c_str()) == 1 && SSL_set_tlsext_host_name(session.get(), peer.c_str()) == 1,
          "the server's name cannot be used for TLS");
  return session;
}

}  // namespace jobflow::net
