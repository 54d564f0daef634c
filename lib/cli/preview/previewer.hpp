// Previews the flows of one namespace with what the operator would know: the clock, the steps' sources, the store of
// artifacts and the stored results.
#pragma once

#include "cli/cluster/flow_jobs.hpp"
#include "cli/download/flow_store.hpp"
#include "cli/preview/child_edit.hpp"
#include "cli/preview/namespace_config_maps.hpp"
#include "cli/preview/namespace_templates.hpp"
#include "cli/view/plan_view.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

class Previewer {
 public:
  Previewer(Cluster& cluster, const std::string& ns, const Console& console)
      : cluster_(cluster), ns_(ns), console_(console), config_maps_(cluster, ns, console) {}

  // Objects that are about to be applied. Add them before anything is asked.
  void add_template(const json::Value& object) { templates_.add(object); }
  void add_config_map(const json::Value& object) { config_maps_.add(object); }
  void add_store(const json::Value& object);

  const NamespaceTemplates& templates();
  // Whether the step reads a ConfigMap that those objects change.
  bool has_changed_config_map(const model::Flow& flow, const model::Step& step);

  // Also previews each child flow that the operator would edit in place. Without `jobs` it knows of no children.
  TreePreview preview(const model::Flow& flow, model::StoredStatus stored, const model::JobTable* jobs);

 private:
  std::vector<StepPlan> plan_child(const ChildEdit& edit);
  jobs::ConfigMapNames config_maps_of(const model::Flow& flow, const model::Step& step);
  model::ConfigMapFacts config_map_facts(const model::Flow& flow);
  std::set<std::string> untracked_runs_left_behind(const model::Flow& flow, const model::StoredStatus& stored);
  std::optional<model::ArtifactLocation> location_of(const model::Flow& flow, const model::StoredStatus& stored);

  Cluster& cluster_;
  const std::string ns_;
  const Console& console_;
  NamespaceTemplates templates_;
  NamespaceConfigMaps config_maps_;
  ArtifactStores stores_;
  std::size_t children_previewed_ = 0;
};

}  // namespace jobflow::cli
