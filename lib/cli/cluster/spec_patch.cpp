#include "cli/cluster/spec_patch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <vector>

namespace jobflow::cli {
namespace {

// The API server refuses a longer patch.
constexpr std::size_t max_operations = 10'000;

using Named = std::map<std::string_view, const json::Value*>;

std::string_view merge_key(const json::Value& item) {
  return json::text(json::at(item, "name"));
}

Named fields_of(const json::Value& object) {
  Named fields;
  for (const auto& member : json::members(object)) fields.emplace(json::text(member.name), &member.value);
  return fields;
}

// The result is shorter than the list if an item has no name, or shares one.
Named items_by_name(const json::Value& list) {
  Named items;
  for (const json::Value& item : json::items(list)) items.emplace(merge_key(item), &item);
  items.erase("");
  return items;
}

std::string path_of(const std::string& object, std::string_view key) {
  std::string path = object + '/';
  for (const char letter : key) path += letter == '~' ? "~0" : letter == '/' ? "~1" : std::string(1, letter);
  return path;
}

std::string path_of(const std::string& list, std::size_t index) {
  return fmt::format("{}/{}", list, index);
}

void compare(SpecPatch& patch, const std::string& path, const json::Value& before, const json::Value& after);

void compare_fields(SpecPatch& patch, const std::string& path, const Named& before, const Named& after) {
  for (const auto& [key, value] : before) {
    if (!after.contains(key)) patch.add("remove", path_of(path, key));
  }
  for (const auto& [key, value] : after) {
    if (before.contains(key)) {
      compare(patch, path_of(path, key), *before.at(key), *value);
    } else {
      patch.add("add", path_of(path, key)).copy("value", *value);
    }
  }
}

void compare_by_name(SpecPatch& patch, const std::string& path, const json::Value& before, const json::Value& after) {
  const Named old_items = items_by_name(before);
  const Named new_items = items_by_name(after);
  std::vector<std::string_view> names;  // of the list, as the operations so far leave it
  for (const json::Value& item : json::items(before)) {
    if (new_items.contains(merge_key(item))) {
      names.push_back(merge_key(item));
    } else {
      patch.add("remove", path_of(path, names.size()));
    }
  }
  for (std::size_t index = 0; const json::Value& item : json::items(after)) {
    const auto place = names.begin() + static_cast<std::ptrdiff_t>(index);
    const std::string item_path = path_of(path, index++);
    const auto found = std::find(place, names.end(), merge_key(item));
    if (found == names.end()) {
      patch.add("add", item_path).copy("value", item);
      names.insert(place, merge_key(item));
      continue;
    }
    if (found != place) patch.add("move", item_path).set("from", path_of(path, std::size_t(found - names.begin())));
    std::rotate(place, found, found + 1);
    compare(patch, item_path, *old_items.at(merge_key(item)), item);
  }
}

void compare_by_position(SpecPatch& patch, const std::string& path, std::span<const json::Value> before,
                         std::span<const json::Value> after) {
  while (!before.empty() && !after.empty() && before.back() == after.back()) {
    before = before.first(before.size() - 1);
    after = after.first(after.size() - 1);
  }
  const std::size_t common = std::min(before.size(), after.size());
  for (std::size_t index = 0; index < common; ++index)
    compare(patch, path_of(path, index), before[index], after[index]);
  for (std::size_t index = common; index < before.size(); ++index) patch.add("remove", path_of(path, common));
  for (std::size_t index = common; index < after.size(); ++index)
    patch.add("add", path_of(path, index)).copy("value", after[index]);
}

bool is_named_list(const json::Value& list) {
  return list.IsArray() && items_by_name(list).size() == list.Size();
}

void compare(SpecPatch& patch, const std::string& path, const json::Value& before, const json::Value& after) {
  if (before.IsObject() && after.IsObject()) return compare_fields(patch, path, fields_of(before), fields_of(after));
  if (is_named_list(before) && is_named_list(after)) return compare_by_name(patch, path, before, after);
  if (before.IsArray() && after.IsArray())
    return compare_by_position(patch, path, json::items(before), json::items(after));
  if (before != after) patch.add("replace", path).copy("value", after);
}

}  // namespace

SpecPatch::SpecPatch(const json::Value& flow) {
  // A test of the resourceVersion would fail with each write of the status.
  for (const std::string_view field : {"uid", "generation"})
    add("test", fmt::format("/metadata/{}", field)).copy("value", json::at(flow, "metadata", field));
}

json::Editor SpecPatch::add(std::string_view operation, std::string_view path) {
  return json::Editor(holder_).append_object("operations").set("op", operation).set("path", path);
}

void SpecPatch::add_changes(const json::Value& before, const json::Value& after) {
  json::Value& operations = json::Editor(holder_).list("operations");
  const std::size_t earlier = operations.Size();
  if (before.IsObject()) compare(*this, "/spec", before, after);
  if (before.IsObject() && operations.Size() <= max_operations) return;
  operations.Erase(operations.Begin() + earlier, operations.End());
  add("add", "/spec").copy("value", after);
}

std::string SpecPatch::text() const {
  return json::dump(json::at(holder_, "operations"));
}

}  // namespace jobflow::cli
