// Decides whether an unquoted YAML scalar is null, a boolean, a number or a string, as kubectl's YAML library does.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

namespace jobflow::json {

// A string is a view of the text that was passed in.
using YamlScalar = std::variant<std::monostate, bool, std::int64_t, double, std::string_view>;
YamlScalar resolve_plain_scalar(std::string_view text);

}  // namespace jobflow::json
