#include "json/writer.hpp"

namespace jobflow::json {

Writer::Writer(Root root) : root_(root), writer_(buffer_) {
  if (root == Root::Object) {
    writer_.StartObject();
  } else {
    writer_.StartArray();
  }
}

void Writer::text(std::string_view key, std::string_view value) {
  string(key);
  string(value);
}

void Writer::null(std::string_view key) {
  string(key);
  writer_.Null();
}

void Writer::number(std::string_view key, std::int64_t value) {
  string(key);
  writer_.Int64(value);
}

void Writer::json(std::string_view key, std::string_view value) {
  string(key);
  json_item(value);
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
  if (root_ == Root::Object) {
    writer_.EndObject();
  } else {
    writer_.EndArray();
  }
  return std::string(written());
}

void Writer::string(std::string_view value) {
  writer_.String(value.empty() ? "" : value.data(), static_cast<rapidjson::SizeType>(value.size()));
}

}  // namespace jobflow::json
