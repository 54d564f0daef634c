#include "json/writer.hpp"

namespace jobflow::json {

Writer::Writer() : writer_(buffer_) {
  writer_.StartObject();
}

void Writer::text(std::string_view key, std::string_view value) {
  string(key);
  string(value);
}

void Writer::number(std::string_view key, std::int64_t value) {
  string(key);
  writer_.Int64(value);
}

void Writer::text_if_any(std::string_view key, std::string_view value) {
  if (!value.empty()) text(key, value);
}

void Writer::flag(std::string_view key, bool value) {
  if (!value) return;
  string(key);
  writer_.Bool(true);
}

std::string Writer::finish() {
  writer_.EndObject();
  return {buffer_.GetString(), buffer_.GetSize()};
}

void Writer::string(std::string_view value) {
  writer_.String(value.empty() ? "" : value.data(), static_cast<rapidjson::SizeType>(value.size()));
}

}  // namespace jobflow::json
