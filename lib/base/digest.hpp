#pragma once

#include <string>
#include <string_view>

namespace jobflow {

// Stored format: the first `length` (at most 51) characters of the text's SHA-256 in lower-case RFC 4648 base 32.
std::string digest(std::string_view text, std::size_t length);
// All of it, in base 16.
std::string hex_digest(std::string_view text);

// 160 bits that nobody can guess, in base 16.
std::string random_token();

}  // namespace jobflow
