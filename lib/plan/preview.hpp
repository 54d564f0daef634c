// Shows what an edit would do, by running the operator's own pass on a copy of the record. The webhook and the plugin
// both use it.
#pragma once

#include <set>

#include "model/status.hpp"
#include "plan/planner.hpp"

namespace jobflow::plan {

struct Preview {
  std::vector<Change> changes;                              // of several for one step, the last one tells the outcome
  std::map<std::string, std::string, std::less<>> skipped;  // each step that is skipped afterwards, and why
  std::map<std::string, std::string, std::less<>> cancelled_jobs;   // a job's name by step; only one for a step's items
  std::map<std::string, std::size_t, std::less<>> cancelled_items;  // by step: how many jobs of items are cancelled
  std::map<std::string, std::size_t, std::less<>> items;            // by step: how many items it has afterwards
  std::set<std::string, std::less<>> behind_templates;     // steps whose runs stay, though their templates have changed
  std::map<std::string, std::size_t, std::less<>> reused;  // by step: how many stored results it would take
  // By step: the artifacts whose runs are taken away.
  std::map<std::string, std::set<std::string>, std::less<>> replaced_artifacts;
  model::Errors refusals;  // if there are any, `changes` says what the edit asks for
};

using FindResult = std::function<std::optional<model::StepResult>(const model::Step&, NextJob)>;

// What the caller knows beside the flow, all of it optional. Jobs, templates and ConfigMaps bring a lagging record up
// to date.
struct Knowledge {
  const model::JobTable* jobs = nullptr;
  const model::TemplateDigests* templates = nullptr;
  const model::ConfigMapFacts* config_maps = nullptr;
  model::Time now;
  FindResult find_result;
  // Is called for each node whose next run would edit its child flow in place. Such nodes are found only with `jobs`.
  std::function<void(const model::Step&, const model::NodeRecord& head, const NextJob&)> on_child_edit;
};

// `flow` must be valid and have the generation that it will be stored with.
Preview preview(const model::Flow& flow, model::StoredStatus stored, const Knowledge& known = {});

struct ListedItem {
  std::string label;
  model::StepStatus status;
  model::NodeRecord record;
  std::string subfolder;  // the folder in which its artifacts are gathered; empty if it has made none
};
// Every item of a step, of which the status lists only some. Empty while the spec is not followed.
std::vector<ListedItem> list_items(const model::Flow& flow, model::StoredStatus stored, model::StepIndex step,
                                   const model::JobTable* jobs, model::Time now);

}  // namespace jobflow::plan
