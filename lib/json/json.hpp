// Parsing, printing, and access to RapidJSON values that never trips on a missing field or a wrong type.
#pragma once

#include <rapidjson/document.h>

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace jobflow::json {

using Value = rapidjson::Value;
using Document = rapidjson::Document;
using Allocator = Document::AllocatorType;

struct ParseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Does not recurse, so deep nesting cannot overflow the stack. Throws ParseError.
Document parse(std::string_view text);
// Faster than parse(): it overwrites `text`, which must end in a NUL and outlive the result.
Document parse_in_place(char* text);

// Functions that walk a whole value recurse, so check outside input against this depth first.
inline constexpr int max_depth = 100;
bool too_deep(const Value& value, int limit = max_depth);

std::string dump(const Value& value);

// Returns a null value if the field is absent, or `object` is not an object.
const Value& at(const Value& object, std::string_view key);
template <class... Keys>
const Value& at(const Value& object, std::string_view key, std::string_view next, Keys... rest) {
  return at(at(object, key), next, rest...);
}
Value* find(Value& object, std::string_view key);

// Each gives an empty result for a value of another type.
std::string_view text(const Value& value);
std::optional<std::int64_t> integer(const Value& value);
bool is_true(const Value& value);
std::span<const Value> items(const Value& value);
std::span<Value> items(Value& value);
std::span<const Value::Member> members(const Value& value);

// Makes a deep copy that owns its strings. RapidJSON's own copy would still point into a text that was parsed in place.
Value clone(const Value& value, Allocator& allocator);
Document clone(const Value& value);

// Changes one object inside a document. Keys and texts are copied.
class Editor {
 public:
  explicit Editor(Document& document) : Editor(document, document.GetAllocator()) {}
  // If `object` is not an object, it is replaced by an empty one.
  Editor(Value& object, Allocator& allocator);

  Editor& set(std::string_view key, std::string_view text);
  Editor& set(std::string_view key, std::int64_t number);
  Editor& set_flag(std::string_view key, bool flag);
  Editor& copy(std::string_view key, const Value& value);
  Editor& erase(std::string_view key);
  // These create the field where it is absent. What they return is valid until this object gains another field.
  Editor object(std::string_view key);
  Value& list(std::string_view key);
  Editor append_object(std::string_view key);
  Editor& append(std::string_view key, std::string_view text);

  Value& value() const { return *object_; }
  Allocator& allocator() const { return *allocator_; }

 private:
  Value& slot(std::string_view key);
  Value string(std::string_view text) const;

  Value* object_;
  Allocator* allocator_;
};

}  // namespace jobflow::json
