// Writes JSON text field by field, with no document in between.
#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace jobflow::json {

// A Writer starts inside the outermost object or list. Each `fill` is called once, to write what a nested one holds.
class Writer {
 public:
  enum class Root : bool { Object, List };
  explicit Writer(Root root = Root::Object);

  void text(std::string_view key, std::string_view value);
  void null(std::string_view key);
  void number(std::string_view key, std::int64_t value);
  // `value` is JSON already.
  void json(std::string_view key, std::string_view value);
  // These write nothing for an empty text, or for false.
  void text_if_any(std::string_view key, std::string_view value);
  void flag(std::string_view key, bool value);

  // Writes the map as an object of strings, or nothing if the map is empty.
  template <class Map>
  void texts_if_any(std::string_view key, const Map& map) {
    if (map.empty()) return;
    object(key, [&] {
      for (const auto& [name, value] : map) text(name, value);
    });
  }

  template <class Fill>
  void object(std::string_view key, const Fill& fill) {
    string(key);
    object_item(fill);
  }
  template <class Fill>
  void list(std::string_view key, const Fill& fill) {
    string(key);
    writer_.StartArray();
    fill();
    writer_.EndArray();
  }
  template <class Fill>
  void object_item(const Fill& fill) {
    writer_.StartObject();
    fill();
    writer_.EndObject();
  }
  void text_item(std::string_view value) { string(value); }
  void json_item(std::string_view value) { writer_.RawValue(value.data(), value.size(), rapidjson::kObjectType); }

  std::string_view written() const { return {buffer_.GetString(), buffer_.GetSize()}; }
  std::string finish();

 private:
  void string(std::string_view value);

  Root root_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_;
};

}  // namespace jobflow::json
