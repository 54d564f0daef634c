// Caches the specs of JobTemplates and JobFlowTemplates. The name of a JobFlowTemplate here is its
// model::flow_template_key().
#pragma once

#include <unordered_map>

#include "controller/cache/watch_set.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::controller {

struct Template {
  std::string spec;  // JSON text
  model::TemplateDigest digest = 0;
  model::Time changed_at;  // when this process first saw that spec
  Epoch seen = 0;
  std::uint64_t listed_jobs = 0;  // the hash_of_name() of each job in its stored jobDependsOnList, summed
  kube::Version listed_at = 0;    // the version that has that list
};

inline std::uint64_t hash_of_name(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

class TemplateCache {
 public:
  struct Listener {
    // The template is new, or its spec has changed.
    std::function<void(const std::string& ns, const std::string& name)> defined;
    // The server holds a newer version than was known, whose jobDependsOnList may be wrong.
    std::function<void(const std::string& ns, const std::string& name)> written;
    std::function<void()> listed;
  };

  TemplateCache(const Context& context, Listener listener);

  WatchSet& watch() { return watch_; }
  WatchSet& flow_template_watch() { return flow_template_watch_; }
  Template* find(std::string_view ns, std::string_view name);
  // Null if the namespace has no template.
  const model::TemplateDigests* digests(std::string_view ns) const;

 private:
  void on_changed(const json::Value& object, Epoch epoch);
  void remove(std::string_view key);
  void on_flow_template(const json::Value& object, Epoch epoch);
  void define(const std::string& ns, const std::string& name, const json::Value& spec);
  void on_listed(const Listed& list, bool of_flows);

  const Context& context_;
  Listener listener_;
  std::unordered_map<std::string, Template> templates_;                 // by "<namespace>/<name>"
  std::map<std::string, model::TemplateDigests, std::less<>> digests_;  // by namespace
  WatchSet watch_;
  WatchSet flow_template_watch_;
};

}  // namespace jobflow::controller
