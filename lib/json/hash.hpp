// Texts and hashes of JSON values that are the same for equal values, whatever the order of their keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "json/json.hpp"

namespace jobflow::json {

// The text from which stored hashes are made, so it must not change: no spaces, keys in byte order, no null fields, and
// whole numbers without a fraction. Do not show it to users, since 0.85 becomes 0.84999999999999998.
std::string canonical(const Value& value);
// Like canonical(), but writes each number with the fewest digits that identify it, so 0.85 stays 0.85.
std::string as_written(const Value& value);

// A quick hash that ignores the order of keys. For comparing in memory only.
std::uint64_t fingerprint(const Value& value);

}  // namespace jobflow::json
