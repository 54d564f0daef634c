#include "cli/preview/namespace_templates.hpp"

#include <utility>

#include "store/volcano/patch_defaults.hpp"

namespace jobflow::cli {

void NamespaceTemplates::add(const json::Value& object) {
  const std::string name(json::text(json::at(object, "metadata", "name")));
  const bool is_flow = json::text(json::at(object, "kind")) == "JobFlowTemplate";
  const auto [entry, added] = specs_.try_emplace(is_flow ? model::flow_template_key(name) : name);
  if (!added) return;
  entry->second = json::clone(json::at(object, "spec"));
  digests_.emplace(entry->first,
                   is_flow ? store::flow_template_digest(entry->second) : store::template_digest(entry->second));
}

void NamespaceTemplates::list(Cluster& cluster, const std::string& ns) {
  if (!std::exchange(listed_, true)) add_all(cluster, job_templates.collection(ns));
}

void NamespaceTemplates::list_flow_templates(Cluster& cluster, const std::string& ns) {
  if (!std::exchange(has_flow_templates_, true)) add_all(cluster, job_flow_templates.collection(ns));
}

void NamespaceTemplates::add_all(Cluster& cluster, const std::string& collection) try {
  cluster.list(collection, [&](const json::Value& object) { add(object); });
} catch (const RequestError& error) {
  if (error.code != http::forbidden) throw;
  is_refused_ = true;
}

const json::Value* NamespaceTemplates::find(std::string_view name) const {
  const auto found = specs_.find(name);
  return found == specs_.end() ? nullptr : &found->second;
}

}  // namespace jobflow::cli
