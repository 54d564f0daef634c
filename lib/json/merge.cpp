#include "json/merge.hpp"

#include <algorithm>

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

void merge_lists(Value& base, const Value& patch, std::string_view key, Allocator& allocator) {
  for (const Value& item : items(patch)) {
    const auto existing = items(base);
    const auto match = std::ranges::find_if(existing, [&](const Value& old) { return at(old, key) == at(item, key); });
    if (match == existing.end()) {
      base.PushBack(Value(item, allocator), allocator);
    } else {
      merge(*match, item, allocator);
    }
  }
}

}  // namespace

void merge(Value& base, const Value& patch, Allocator& allocator) {
  if (patch.IsNull()) return;
  if (base.IsObject() && patch.IsObject()) {
    for (const auto& member : members(patch)) {
      if (Value* existing = find(base, text(member.name))) {
        merge(*existing, member.value, allocator);
      } else if (!member.value.IsNull()) {
        Editor(base, allocator).copy(text(member.name), member.value);
      }
    }
  } else if (const auto key = merge_key(base, patch)) {
    merge_lists(base, patch, *key, allocator);
  } else {
    base.CopyFrom(patch, allocator);
  }
}

}  // namespace jobflow::json
