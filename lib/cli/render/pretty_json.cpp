#include "cli/render/pretty_json.hpp"

#include <fmt/core.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

namespace jobflow::cli {

std::string pretty_json(const json::Value& value) {
  rapidjson::StringBuffer buffer;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(buffer);
  value.Accept(writer);

  std::string text;
  for (const char letter : std::string_view(buffer.GetString(), buffer.GetSize())) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool ends_c1 = byte >= 0x80 && byte <= 0x9F && text.ends_with('\xC2');
    if (ends_c1) text.pop_back();
    if (ends_c1 || byte == 0x7F) {
      text += fmt::format("\\u{:04x}", byte);
    } else {
      text += letter;
    }
  }
  return text + '\n';
}

}  // namespace jobflow::cli
