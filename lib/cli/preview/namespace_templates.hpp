// Holds a namespace's JobTemplates and JobFlowTemplates as they will be after an apply, under the names that steps use.
#pragma once

#include <map>
#include <string>

#include "cli/cluster/cluster.hpp"
#include "json/json.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::cli {

class NamespaceTemplates {
 public:
  // If two templates have one name the first counts, so add those of the user's files before listing.
  void add(const json::Value& object);
  // Each of these asks the server only on its first call.
  void list(Cluster& cluster, const std::string& ns);
  void list_flow_templates(Cluster& cluster, const std::string& ns);

  // False before list(), and if the user may not list templates, since some may then be missing.
  bool complete() const { return listed_ && !is_refused_; }
  const json::Value* find(std::string_view name) const;
  const model::TemplateDigests& digests() const { return digests_; }

 private:
  void add_all(Cluster& cluster, const std::string& collection);

  std::map<std::string, json::Document, std::less<>> specs_;
  model::TemplateDigests digests_;
  bool listed_ = false;
  bool has_flow_templates_ = false;
  bool is_refused_ = false;
};

}  // namespace jobflow::cli
