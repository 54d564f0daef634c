#include "simulation/world/patches.hpp"

#include <rapidjson/pointer.h>

#include <algorithm>

namespace jobflow::simulation {
namespace {

bool apply_operation(json::Editor object, const json::Value& operation) {
  const std::string_view verb = json::text(json::at(operation, "op"));
  const rapidjson::Pointer path{std::string(json::text(json::at(operation, "path")))};
  if (!path.IsValid() || path.GetTokenCount() == 0) return false;
  json::Value* parent = rapidjson::Pointer(path.GetTokens(), path.GetTokenCount() - 1).Get(object.value());
  if (parent == nullptr || !parent->IsObject()) return false;

  const std::string_view key = path.GetTokens()[path.GetTokenCount() - 1].name;
  const json::Value* present = json::find(*parent, key);
  if (verb != "add" && present == nullptr) return false;
  if (verb == "test") return *present == json::at(operation, "value");
  if (verb == "remove") {
    json::Editor(*parent, object.allocator()).erase(key);
  } else {
    json::Editor(*parent, object.allocator()).copy(key, json::at(operation, "value"));
  }
  return true;
}

}  // namespace

void remove_from_list(json::Editor object, std::string_view list, std::string_view text) {
  json::Value* items = json::find(object.value(), list);
  if (items == nullptr) return;
  auto* found =
      std::find_if(items->Begin(), items->End(), [&](const json::Value& item) { return json::text(item) == text; });
  if (found != items->End()) items->Erase(found);
}

void apply_merge_patch(json::Editor object, const json::Value& patch) {
  constexpr std::string_view directive = "$deleteFromPrimitiveList/";
  for (const auto& member : json::members(patch)) {
    const std::string_view key = json::text(member.name);
    if (key.starts_with(directive)) {
      for (const json::Value& item : json::items(member.value))
        remove_from_list(object, key.substr(directive.size()), json::text(item));
    } else if (member.value.IsNull()) {
      object.erase(key);
    } else if (member.value.IsObject()) {
      apply_merge_patch(object.object(key), member.value);
    } else {
      object.copy(key, member.value);
    }
  }
}

bool apply_json_patch(json::Editor object, const json::Value& operations) {
  return std::ranges::all_of(json::items(operations),
                             [&](const json::Value& operation) { return apply_operation(object, operation); });
}

}  // namespace jobflow::simulation
