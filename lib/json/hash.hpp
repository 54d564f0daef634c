#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "json/json.hpp"

namespace jobflow::json {

// Stored format: no spaces, keys in byte order, null fields left out, whole numbers without a fraction.
std::string canonical(const Value& value);
// The same, but 0.1 stays 0.1.
std::string as_written(const Value& value);

// A quick hash that ignores the order of keys. For comparing in memory only.
std::uint64_t fingerprint(const Value& value);

}  // namespace jobflow::json
