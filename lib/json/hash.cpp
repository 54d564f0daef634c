#include "json/hash.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"

namespace jobflow::json {
namespace {

enum class Digits : bool { All, Fewest };

void write_canonical(const Value& value, Digits digits, std::string& out) {
  if (value.IsObject()) {
    std::vector<const Value::Member*> fields;
    for (const auto& member : members(value)) {
      if (!member.value.IsNull()) fields.push_back(&member);
    }
    std::ranges::stable_sort(fields, {}, [](const Value::Member* member) { return text(member->name); });
    out += '{';
    for (const auto* field : fields) {
      if (field != fields.front()) out += ',';
      out += quote(text(field->name)) + ':';
      write_canonical(field->value, digits, out);
    }
    out += '}';
  } else if (value.IsArray()) {
    out += '[';
    for (const Value& item : items(value)) {
      if (&item != value.Begin()) out += ',';
      write_canonical(item, digits, out);
    }
    out += ']';
  } else if (const auto whole = integer(value)) {
    out += std::to_string(*whole);
  } else if (value.IsNumber()) {
    out += digits == Digits::All ? fmt::format("{:.17g}", value.GetDouble()) : fmt::to_string(value.GetDouble());
  } else {
    out += dump(value);
  }
}

std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t product = (first ^ (second + 0x9e3779b97f4a7c15U + (first << 6U))) * 0xbf58476d1ce4e5b9U;
  return product ^ (product >> 31U);
}

}  // namespace

std::string canonical(const Value& value) {
  std::string out;
  write_canonical(value, Digits::All, out);
  return out;
}

std::string as_written(const Value& value) {
  std::string out;
  write_canonical(value, Digits::Fewest, out);
  return out;
}

std::uint64_t fingerprint(const Value& value) {
  if (value.IsString()) return std::hash<std::string_view>()(text(value));
  std::uint64_t hash = value.GetType();
  if (value.IsNumber()) return mix(hash, std::hash<double>()(value.GetDouble()));
  for (const Value& item : items(value)) hash = mix(hash, fingerprint(item));
  for (const auto& member : members(value)) hash += mix(fingerprint(member.name), fingerprint(member.value));
  return hash;
}

}  // namespace jobflow::json
