// A namespace's JobTemplates, as they will be after an apply.
#pragma once

#include <map>
#include <string>

#include "cli/cluster/cluster.hpp"
#include "json/json.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::cli {

class NamespaceTemplates {
 public:
  // Of two with one name the first counts, so add those of the files before listing.
  void add(const json::Value& object);
  // Only the first call asks the server.
  void list(Cluster& cluster, const std::string& ns);

  // False if the user may not list them, so that some may be lacking.
  bool complete() const { return complete_; }
  const json::Value* find(std::string_view name) const;
  const model::TemplateDigests& digests() const { return digests_; }

 private:
  std::map<std::string, json::Document, std::less<>> specs_;
  model::TemplateDigests digests_;
  bool listed_ = false;
  bool complete_ = false;
};

}  // namespace jobflow::cli
