// Ownership of OpenSSL's objects, and its PEM form.
#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::net::openssl {

struct Free {
  void operator()(BIO* bio) const;
  void operator()(EVP_PKEY* key) const;
  void operator()(SSL* session) const;
  void operator()(SSL_CTX* context) const;
  void operator()(X509* certificate) const;
};
template <class Object>
using Owned = std::unique_ptr<Object, Free>;

// Unless `ok`, throws std::runtime_error with `failure` and OpenSSL's own reason.
void require(bool ok, std::string_view failure);

// Returns the certificates that can be read, in their order.
std::vector<Owned<X509>> read_certificates(std::string_view pem);
// Returns null if the text holds no key, or the key needs a passphrase.
Owned<EVP_PKEY> read_key(std::string_view pem);

std::string to_pem(const X509& certificate);
std::string to_pem(const EVP_PKEY& key);

}  // namespace jobflow::net::openssl
