#include "cli/preview/apply_patch.hpp"

#include <string_view>

namespace jobflow::cli {
namespace {

constexpr std::string_view last_applied_key = "kubectl.kubernetes.io/last-applied-configuration";

void add_deletions(const json::Value& last, json::Editor patch) {
  for (const auto& member : json::members(last)) {
    const std::string_view key = json::text(member.name);
    json::Value* kept = json::find(patch.value(), key);
    if (kept == nullptr) {
      patch.copy(key, json::Value());
    } else if (kept->IsNull() && member.value.IsNull()) {
      patch.erase(key);  // a null deletes only when it is new
    } else if (kept->IsObject()) {
      add_deletions(member.value, json::Editor(*kept, patch.allocator()));
    }
  }
}

}  // namespace

json::Document with_last_applied(const json::Value& manifest) {
  json::Document object = json::clone(manifest);
  json::Editor annotations = json::Editor(object).object("metadata").object("annotations");
  annotations.erase(last_applied_key);
  annotations.set(last_applied_key, json::dump(object) + '\n');
  return object;
}

json::Document apply_patch(const json::Value& manifest, const json::Value& live) {
  json::Document patch = with_last_applied(manifest);
  const std::string_view last_applied = json::text(json::at(live, "metadata", "annotations", last_applied_key));
  if (last_applied.empty()) return patch;
  try {
    add_deletions(json::parse(last_applied), json::Editor(patch));
  } catch (const json::ParseError& error) {
    throw std::runtime_error("the stored annotation " + std::string(last_applied_key) + " is broken: " + error.what());
  }
  return patch;
}

}  // namespace jobflow::cli
