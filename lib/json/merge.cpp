#include "json/merge.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

namespace jobflow::json {
namespace {

bool all_have(const Value& list, std::string_view key) {
  return std::ranges::all_of(items(list), [&](const Value& item) { return at(item, key).IsString(); });
}

std::optional<std::string_view> merge_key(const Value& base, const Value& patch) {
  if (!base.IsArray() || items(patch).empty()) return std::nullopt;
  for (const std::string_view key : {"mountPath", "name"}) {
    if (all_have(base, key) && all_have(patch, key)) return key;
  }
  return std::nullopt;
}

// Where each key first stands, so that merging is linear. The keys are copies, as growth moves the values.
using Positions = std::unordered_map<std::string, rapidjson::SizeType>;

void merge_lists(Value& base, const Value& patch, std::string_view key, Allocator& allocator) {
  Positions positions;
  for (rapidjson::SizeType index = 0; index < base.Size(); ++index)
    positions.emplace(text(at(base[index], key)), index);
  for (const Value& item : items(patch)) {
    if (const auto [position, added] = positions.emplace(text(at(item, key)), base.Size()); added) {
      base.PushBack(clone(item, allocator), allocator);
    } else {
      merge(base[position->second], item, allocator);
    }
  }
}

void merge_objects(Value& base, const Value& patch, Allocator& allocator) {
  Positions positions;
  rapidjson::SizeType index = 0;
  for (const auto& member : members(base)) positions.emplace(text(member.name), index++);
  for (const auto& member : members(patch)) {
    if (member.value.IsNull()) continue;
    if (const auto [position, added] = positions.emplace(text(member.name), base.MemberCount()); added) {
      base.AddMember(clone(member.name, allocator), clone(member.value, allocator), allocator);
    } else {
      merge((base.MemberBegin() + position->second)->value, member.value, allocator);
    }
  }
}

}  // namespace

void merge(Value& base, const Value& patch, Allocator& allocator) {
  if (patch.IsNull()) return;
  if (base.IsObject() && patch.IsObject()) {
    merge_objects(base, patch, allocator);
  } else if (const auto key = merge_key(base, patch)) {
    merge_lists(base, patch, *key, allocator);
  } else {
    base = clone(patch, allocator);
  }
}

}  // namespace jobflow::json
