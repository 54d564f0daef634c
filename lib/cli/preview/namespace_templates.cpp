#include "cli/preview/namespace_templates.hpp"

#include <utility>

#include "store/volcano/patch_defaults.hpp"

namespace jobflow::cli {

void NamespaceTemplates::add(const json::Value& object) {
  const auto [entry, added] = specs_.try_emplace(std::string(json::text(json::at(object, "metadata", "name"))));
  if (!added) return;
  entry->second.CopyFrom(json::at(object, "spec"), entry->second.GetAllocator());
  digests_.emplace(entry->first, store::template_digest(entry->second));
}

void NamespaceTemplates::list(Cluster& cluster, const std::string& ns) {
  if (std::exchange(listed_, true)) return;
  try {
    cluster.list(job_templates.collection(ns), [&](const json::Value& object) { add(object); });
    complete_ = true;
  } catch (const RequestError& error) {
    if (error.code != http::forbidden) throw;
  }
}

const json::Value* NamespaceTemplates::find(std::string_view name) const {
  const auto found = specs_.find(name);
  return found == specs_.end() ? nullptr : &found->second;
}

}  // namespace jobflow::cli
