// Changing bytes at random seldom leaves JSON, so most mutations change one value of the tree instead.
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "json/json.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace jobflow::fuzz {
namespace {

constexpr auto edge_values = std::to_array<std::string_view>(
    {"null", "true", "0", "1", "2", "3", "-1", "0.5", "2147483647", "4294967295", "9223372036854775807",
     "-9223372036854775808", "1e300", R"("")", "[]", "{}", "[{}]"});

void collect(json::Value& value, std::vector<json::Value*>& values) {
  values.push_back(&value);
  for (json::Value& item : json::items(value)) collect(item, values);
  if (!value.IsObject()) return;
  for (auto& member : value.GetObject()) collect(member.value, values);
}

void mutate_text(json::Value& value, json::Allocator& allocator) {
  constexpr std::size_t room_to_grow = 32;
  std::string text(json::text(value));
  const std::size_t size = text.size();
  text.resize(size + room_to_grow);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(text.data()), size, text.size()));
  value.SetString(text, allocator);
}

// Removes one item or member, or adds one that `donor` has.
void resize(json::Value& value, const json::Value& donor, std::minstd_rand& random, json::Allocator& allocator) {
  const auto pick = [&](std::size_t count) { return static_cast<std::ptrdiff_t>(random() % count); };
  const auto fields = json::members(donor);
  if (value.IsArray() && !value.Empty()) {
    json::Value* item = value.Begin() + pick(value.Size());
    if (random() % 2 == 0) {
      value.Erase(item);
    } else {
      value.PushBack(json::Value(*item, allocator), allocator);
    }
  } else if (value.IsObject() && !fields.empty()) {
    const auto& field = fields[pick(fields.size())];
    json::Editor(value, allocator).copy(std::string(json::text(field.name)), field.value);
  } else if (value.IsObject() && !value.ObjectEmpty()) {
    value.EraseMember(value.MemberBegin() + pick(value.MemberCount()));
  }
}

// Empty if `text` is no JSON that can be walked.
std::string mutate_tree(std::string_view text, std::minstd_rand& random) {
  json::Document document;
  try {
    document = json::parse(text);
  } catch (const json::ParseError&) {
    return {};
  }
  if (json::too_deep(document, 2 * json::max_depth)) return {};
  std::vector<json::Value*> values;
  collect(document, values);
  json::Value& value = *values[random() % values.size()];
  const json::Value& donor = *values[random() % values.size()];
  json::Allocator& allocator = document.GetAllocator();
  const auto choice = random() % 4;
  if (choice == 0) {
    value = json::Value(donor, allocator);
  } else if (choice == 1 || value.IsNumber()) {
    value.CopyFrom(json::parse(edge_values.at(random() % edge_values.size())), allocator);
  } else if (value.IsString()) {
    mutate_text(value, allocator);
  } else {
    resize(value, donor, random, allocator);
  }
  return json::dump(document);
}

}  // namespace
}  // namespace jobflow::fuzz

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  const std::string text =
      random() % 4 == 0 ? "" : jobflow::fuzz::mutate_tree({reinterpret_cast<const char*>(data), size}, random);
  if (text.empty() || text.size() > max_size) return LLVMFuzzerMutate(data, size, max_size);
  std::ranges::copy(text, data);
  return text.size();
}
