#include "base/digest.hpp"

#include <openssl/sha.h>

#include <array>

namespace jobflow {

std::string digest(std::string_view text, std::size_t length) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), sum.data());
  std::string out;
  for (std::size_t bit = 0; out.size() < length; bit += 5) {
    const unsigned pair = sum.at(bit / 8) * 256U + (bit / 8 + 1 < sum.size() ? sum[bit / 8 + 1] : 0U);
    out += "abcdefghijklmnopqrstuvwxyz234567"[(pair >> (11 - bit % 8)) & 31U];
  }
  return out;
}

}  // namespace jobflow
