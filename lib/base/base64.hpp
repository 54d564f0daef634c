// Base 64, as kubeconfigs, Secrets and stored records use it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace jobflow {

std::string encode_base64(std::string_view bytes);
// Line breaks are ignored.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace jobflow
