#include <vector>

#include "model/names.hpp"
#include "validate/validate.hpp"

namespace jobflow::validate {
namespace {

// As Go's encoder writes it, which also escapes what is special in HTML.
std::size_t quoted_bytes(std::string_view text) {
  std::size_t bytes = 2 + text.size();
  for (const char letter : text) {
    if (letter == '"' || letter == '\\' || letter == '\n' || letter == '\r' || letter == '\t') {
      bytes += 1;
    } else if (static_cast<unsigned char>(letter) < 0x20 || letter == '<' || letter == '>' || letter == '&') {
      bytes += 5;
    }
  }
  return bytes;
}

}  // namespace

std::size_t stored_bytes(const json::Value& object) {
  const json::Value* const status = &json::at(object, "status");
  const json::Value* const record = &json::at(object, "metadata", "annotations", model::key::record);
  std::size_t bytes = 0;
  std::vector<const json::Value*> unvisited = {&object};
  while (!unvisited.empty()) {
    const json::Value& value = *unvisited.back();
    unvisited.pop_back();
    if (value.IsString()) {
      bytes += quoted_bytes(json::text(value));
    } else if (!value.IsObject() && !value.IsArray()) {
      bytes += json::dump(value).size();
    } else {
      const std::size_t before = unvisited.size();
      for (const json::Value& item : json::items(value)) unvisited.push_back(&item);
      for (const auto& member : json::members(value)) {
        if (&member.value == status || &member.value == record) continue;
        bytes += quoted_bytes(json::text(member.name)) + 1;
        unvisited.push_back(&member.value);
      }
      const std::size_t parts = unvisited.size() - before;
      bytes += parts == 0 ? 2 : parts + 1;  // brackets and commas
    }
  }
  return bytes;
}

}  // namespace jobflow::validate
