#pragma once

#include <cstdint>
#include <string_view>
#include <variant>

namespace jobflow::json {

// What an unquoted scalar means to sigs.k8s.io/yaml. A string is returned as a view of `text`.
using YamlScalar = std::variant<std::monostate, bool, std::int64_t, double, std::string_view>;
YamlScalar resolve_plain_scalar(std::string_view text);

}  // namespace jobflow::json
