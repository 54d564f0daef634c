#include "base/digest.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <array>
#include <stdexcept>

namespace jobflow {
namespace {

std::array<unsigned char, SHA256_DIGEST_LENGTH> sha256(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  // Looking the algorithm up takes longer than hashing a name.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  if (EVP_Digest(text.data(), text.size(), sum.data(), nullptr, algorithm, nullptr) != 1)
    throw std::runtime_error("OpenSSL gives no SHA-256");
  return sum;
}

}  // namespace

std::string hex_digest(std::string_view text) {
  return fmt::format("{:02x}", fmt::join(sha256(text), ""));
}

std::string random_token() {
  std::array<unsigned char, 20> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw std::runtime_error("the system gives no random numbers");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string digest(std::string_view text, std::size_t length) {
  const auto sum = sha256(text);
  std::string out;
  for (std::size_t bit = 0; out.size() < length; bit += 5) {
    const unsigned pair = sum.at(bit / 8) * 256U + (bit / 8 + 1 < sum.size() ? sum[bit / 8 + 1] : 0U);
    out += "abcdefghijklmnopqrstuvwxyz234567"[(pair >> (11 - bit % 8)) & 31U];
  }
  return out;
}

}  // namespace jobflow
