// SHA-256 digests of texts, and random tokens.
#pragma once

#include <string>
#include <string_view>

namespace jobflow {

// The first `length` (at most 51) characters of the text's SHA-256, in lower-case RFC 4648 base 32. Names and records
// in the cluster hold these digests, so the form must not change.
std::string digest(std::string_view text, std::size_t length);
// The text's whole SHA-256, in base 16.
std::string hex_digest(std::string_view text);

// 160 bits that nobody can guess, in base 16.
std::string random_token();

}  // namespace jobflow
