#include "net/tls/openssl.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <stdexcept>

namespace jobflow::net::openssl {
namespace {

Owned<BIO> reader(std::string_view text) {
  return Owned<BIO>(BIO_new_mem_buf(text.empty() ? "" : text.data(), static_cast<int>(text.size())));
}

std::string written(BIO* memory) {
  char* data = nullptr;
  const long size = BIO_get_mem_data(memory, &data);
  return {data, static_cast<std::size_t>(size)};
}

// Without this OpenSSL would ask on the terminal.
int no_passphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) {
  return -1;
}

}  // namespace

void Free::operator()(BIO* bio) const {
  BIO_free(bio);
}

void Free::operator()(EVP_PKEY* key) const {
  EVP_PKEY_free(key);
}

void Free::operator()(SSL* session) const {
  SSL_free(session);
}

void Free::operator()(SSL_CTX* context) const {
  SSL_CTX_free(context);
}

void Free::operator()(X509* certificate) const {
  X509_free(certificate);
}

void require(bool ok, std::string_view failure) {
  if (ok) return;
  std::string message(failure);
  if (const char* reason = ERR_reason_error_string(ERR_peek_error())) message.append(": ").append(reason);
  ERR_clear_error();
  throw std::runtime_error(message);
}

std::vector<Owned<X509>> read_certificates(std::string_view pem) {
  const Owned<BIO> input = reader(pem);
  std::vector<Owned<X509>> certificates;
  while (X509* certificate = PEM_read_bio_X509(input.get(), nullptr, no_passphrase, nullptr)) {
    certificates.emplace_back(certificate);
  }
  ERR_clear_error();
  return certificates;
}

Owned<EVP_PKEY> read_key(std::string_view pem) {
  Owned<EVP_PKEY> key(PEM_read_bio_PrivateKey(reader(pem).get(), nullptr, no_passphrase, nullptr));
  ERR_clear_error();
  return key;
}

std::string to_pem(const X509& certificate) {
  const Owned<BIO> output(BIO_new(BIO_s_mem()));
  require(PEM_write_bio_X509(output.get(), &certificate) == 1, "cannot encode a certificate");
  return written(output.get());
}

std::string to_pem(const EVP_PKEY& key) {
  const Owned<BIO> output(BIO_new(BIO_s_mem()));
  require(PEM_write_bio_PrivateKey(output.get(), &key, nullptr, nullptr, 0, nullptr, nullptr) == 1,
          "cannot encode a key");
  return written(output.get());
}

}  // namespace jobflow::net::openssl
