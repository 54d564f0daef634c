#include "json/json.hpp"

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace jobflow::json {
namespace {

// Converts numbers itself: RapidJSON's exact conversion is undefined for 0e100, and turns 100e308 into infinity.
struct Builder : Document {
  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    const auto read = [&](auto& number) {
      const auto [end, error] = std::from_chars(text, text + size, number);
      return error == std::errc() && end == text + size;
    };
    if (std::int64_t whole = 0; read(whole)) return Int64(whole);
    if (std::uint64_t large = 0; read(large)) return Uint64(large);
    double real = 0;
    return read(real) && Double(real);
  }
};

template <unsigned Flags, class Stream>
Document build(Stream& stream) {
  Builder builder;
  rapidjson::ParseResult result;
  auto feed = [&](Document& /*builder*/) {
    constexpr unsigned flags = Flags | rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
    result = rapidjson::Reader().Parse<flags>(stream, builder);
    return !result.IsError();
  };
  builder.Populate(feed);
  if (result.IsError()) {
    const bool refused_number = result.Code() == rapidjson::kParseErrorTermination;
    throw ParseError(fmt::format("invalid JSON at byte {}: {}", result.Offset(),
                                 refused_number ? "Number out of range." : rapidjson::GetParseError_En(result.Code())));
  }
  return std::move(static_cast<Document&>(builder));
}

rapidjson::SizeType size_of(std::string_view text) {
  return static_cast<rapidjson::SizeType>(text.size());
}

}  // namespace

Document parse(std::string_view text) {
  rapidjson::MemoryStream bytes(text.empty() ? "" : text.data(), text.size());
  rapidjson::EncodedInputStream<rapidjson::UTF8<>, rapidjson::MemoryStream> stream(bytes);
  return build<rapidjson::kParseNoFlags>(stream);
}

Document parse_in_place(char* text) {
  rapidjson::InsituStringStream stream(text);
  return build<rapidjson::kParseInsituFlag>(stream);
}

bool too_deep(const Value& value, int limit) {
  if (!value.IsObject() && !value.IsArray()) return false;
  if (limit == 0) return true;
  return std::ranges::any_of(items(value), [&](const Value& item) { return too_deep(item, limit - 1); }) ||
         std::ranges::any_of(members(value), [&](const auto& member) { return too_deep(member.value, limit - 1); });
}

std::string dump(const Value& value) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer(buffer);
  value.Accept(writer);
  return {buffer.GetString(), buffer.GetSize()};
}

const Value& at(const Value& object, std::string_view key) {
  static const Value absent;
  for (const auto& member : members(object)) {
    if (text(member.name) == key) return member.value;
  }
  return absent;
}

Value* find(Value& object, std::string_view key) {
  if (!object.IsObject()) return nullptr;
  for (auto& member : object.GetObject()) {
    if (text(member.name) == key) return &member.value;
  }
  return nullptr;
}

std::string_view text(const Value& value) {
  return value.IsString() ? std::string_view(value.GetString(), value.GetStringLength()) : "";
}

std::optional<std::int64_t> integer(const Value& value) {
  if (value.IsInt64()) return value.GetInt64();
  constexpr double exact_limit = 9007199254740992.0;
  if (value.IsDouble() && std::abs(value.GetDouble()) <= exact_limit &&
      std::trunc(value.GetDouble()) == value.GetDouble()) {
    return static_cast<std::int64_t>(value.GetDouble());
  }
  return std::nullopt;
}

bool is_true(const Value& value) {
  return value.IsTrue();
}

std::span<const Value> items(const Value& value) {
  return value.IsArray() ? std::span<const Value>(value.Begin(), value.Size()) : std::span<const Value>();
}

std::span<Value> items(Value& value) {
  return value.IsArray() ? std::span<Value>(value.Begin(), value.Size()) : std::span<Value>();
}

std::span<const Value::Member> members(const Value& value) {
  if (!value.IsObject() || value.ObjectEmpty()) return {};
  return {&*value.MemberBegin(), value.MemberCount()};
}

Value clone(const Value& value, Allocator& allocator) {
  if (value.IsString()) return {value.GetString(), value.GetStringLength(), allocator};
  if (value.IsArray()) {
    Value list(rapidjson::kArrayType);
    list.Reserve(value.Size(), allocator);
    for (const Value& item : items(value)) list.PushBack(clone(item, allocator), allocator);
    return list;
  }
  if (value.IsObject()) {
    Value object(rapidjson::kObjectType);
    for (const auto& member : members(value)) {
      object.AddMember(clone(member.name, allocator), clone(member.value, allocator), allocator);
    }
    return object;
  }
  return {value, allocator};
}

Document clone(const Value& value) {
  Document copy;
  clone(value, copy.GetAllocator()).Swap(copy);
  return copy;
}

Editor::Editor(Value& object, Allocator& allocator) : object_(&object), allocator_(&allocator) {
  if (!object.IsObject()) object.SetObject();
}

Value Editor::string(std::string_view text) const {
  return {text.empty() ? "" : text.data(), size_of(text), *allocator_};
}

Value& Editor::slot(std::string_view key) {
  if (Value* found = find(*object_, key)) return *found;
  object_->AddMember(string(key), Value(), *allocator_);
  return (object_->MemberEnd() - 1)->value;
}

Editor& Editor::set(std::string_view key, std::string_view text) {
  Value copied = string(text);
  slot(key) = copied;
  return *this;
}

Editor& Editor::set(std::string_view key, std::int64_t number) {
  slot(key).SetInt64(number);
  return *this;
}

Editor& Editor::set_flag(std::string_view key, bool flag) {
  slot(key).SetBool(flag);
  return *this;
}

Editor& Editor::copy(std::string_view key, const Value& value) {
  Value copied = clone(value, *allocator_);
  slot(key) = copied;
  return *this;
}

Editor& Editor::erase(std::string_view key) {
  const auto found = object_->FindMember(string(key));
  if (found != object_->MemberEnd()) object_->EraseMember(found);
  return *this;
}

Editor Editor::object(std::string_view key) {
  return {slot(key), *allocator_};
}

Value& Editor::list(std::string_view key) {
  Value& value = slot(key);
  if (!value.IsArray()) value.SetArray();
  return value;
}

Editor Editor::append_object(std::string_view key) {
  Value& values = list(key);
  values.PushBack(Value(rapidjson::kObjectType), *allocator_);
  return {values[values.Size() - 1], *allocator_};
}

Editor& Editor::append(std::string_view key, std::string_view text) {
  list(key).PushBack(string(text), *allocator_);
  return *this;
}

}  // namespace jobflow::json
