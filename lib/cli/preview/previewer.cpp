#include "cli/preview/previewer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/cluster/flow_jobs.hpp"
#include "cli/preview/stored_results.hpp"
#include "store/load_flow.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t most_children_previewed = 500;

std::string chosen_store(const model::StoredStatus& stored) {
  const std::string* name = stored.record ? stored.record->flow().extension(model::extension::artifact_store) : nullptr;
  return name != nullptr ? *name : "";
}

}  // namespace

void Previewer::add_store(const json::Value& object) {
  stores_[std::string(json::text(json::at(object, "metadata", "name")))] = json::clone(object);
}

const NamespaceTemplates& Previewer::templates() {
  templates_.list(cluster_, ns_);
  return templates_;
}

bool Previewer::has_changed_config_map(const model::Flow& flow, const model::Step& step) {
  return config_maps_.has_files() && config_maps_.files_change(config_maps_of(flow, step));
}

TreePreview Previewer::preview(const model::Flow& flow, model::StoredStatus stored, const model::JobTable* jobs) {
  const auto calls_template = [](const model::Step& step) { return step.is_sub_flow() && step.job.empty(); };
  if (std::ranges::any_of(flow.spec.steps, calls_template)) templates_.list_flow_templates(cluster_, ns_);
  std::vector<ChildEdit> edits;
  const auto on_child_edit = [&, store = chosen_store(stored)](const model::Step& step, const model::NodeRecord& head,
                                                               const plan::NextJob& next) {
    if (next.edited_child != nullptr) edits.push_back(render_child_edit(flow, step, store, head, next, templates_));
  };
  const model::ConfigMapFacts facts = config_map_facts(flow);
  const std::optional<model::ArtifactLocation> location = location_of(flow, stored);
  std::set<std::string> left_behind = untracked_runs_left_behind(flow, stored);
  TreePreview outcome{plan::preview(
      flow, std::move(stored),
      {.jobs = jobs,
       .templates = &templates().digests(),
       .config_maps = &facts,
       .now = std::chrono::floor<model::Duration>(cluster_.loop().wall_time()),
       .find_result =
           result_finder(cluster_, flow, {templates_, config_maps_, location ? &*location : nullptr}, console_),
       .on_child_edit = on_child_edit})};
  for (const plan::Change& change : outcome.changes) {
    const bool is_whole =
        change.items == 0 || !outcome.items.contains(change.step) || change.items >= outcome.items.at(change.step);
    if (change.kind == plan::Change::Kind::Rerun && is_whole) left_behind.erase(change.step);
  }
  outcome.behind_templates.insert(left_behind.begin(), left_behind.end());
  std::ranges::sort(edits, {}, &ChildEdit::name);
  for (const ChildEdit& edit : edits) std::ranges::move(plan_child(edit), std::back_inserter(outcome.inner[edit.step]));
  return outcome;
}

std::vector<StepPlan> Previewer::plan_child(const ChildEdit& edit) {
  const auto blocked = [&](std::string_view why) {
    console_.warn(fmt::format("sub-flow {} would not take the edit: {}", edit.name, why));
    return std::vector<StepPlan>();
  };
  if (edit.body.empty()) return blocked(edit.problem);
  if (++children_previewed_ == most_children_previewed + 1)
    console_.warn(fmt::format("only {} sub-flows are previewed", most_children_previewed));
  if (children_previewed_ > most_children_previewed) return {};
  const std::optional<json::Document> child = cluster_.find(job_flows.object(ns_, edit.child));
  if (!child) return {};
  const StoredFlow before(*child);
  const model::Flow after = store::load_flow(edited_child(*child, edit), {});
  if (!after.errors.empty()) return blocked(model::to_string(after.errors.front()));
  const TreePreview outcome = preview(after, before.stored, jobs_for_preview(cluster_, before, console_).get());
  if (!outcome.refusals.empty()) return blocked(model::to_string(outcome.refusals.front()));

  const std::vector<StepPlan> steps = plan_steps(before.view(), before.flow.spec, after, outcome);
  std::vector<StepPlan> flat;
  for (const StepPlan* step : with_inner(steps)) {
    flat.push_back(*step);
    flat.back().name.insert(0, edit.name + "/");
    flat.back().inner.clear();
  }
  return flat;
}

jobs::ConfigMapNames Previewer::config_maps_of(const model::Flow& flow, const model::Step& step) {
  if (step.is_sub_flow()) return {};
  const json::Value* spec = templates().find(step.template_name);
  const model::JobKind kind = step.job_kind->is_built_in ? step.job_kind : described(cluster_, step.job_kind);
  return jobs::config_maps_of(flow, step, spec != nullptr ? json::dump(*spec) : "{}",
                              kind->description ? &kind : nullptr);
}

model::ConfigMapFacts Previewer::config_map_facts(const model::Flow& flow) {
  model::ConfigMapFacts facts{.versions = &config_maps_.versions()};
  for (const model::Step& step : flow.spec.steps) {
    if (!jobs::tracks_config_maps(flow, step)) continue;
    const jobs::ConfigMapNames names = config_maps_of(flow, step);
    if (!names.empty() && config_maps_.read(names))
      facts.by_step[step.name] = jobs::config_maps_digest(names, config_maps_.versions());
  }
  return facts;
}

// The record has no digest of the ConfigMaps of such a step, so the planner cannot tell that they change.
std::set<std::string> Previewer::untracked_runs_left_behind(const model::Flow& flow,
                                                            const model::StoredStatus& stored) {
  std::set<std::string> steps;
  for (const model::Step& step : flow.spec.steps) {
    const model::NodeRecord* node = stored.record ? stored.record->find(model::node_id(step.name)) : nullptr;
    if (node != nullptr && node->has_run() && !jobs::tracks_config_maps(flow, step) &&
        has_changed_config_map(flow, step))
      steps.insert(step.name);
  }
  return steps;
}

std::optional<model::ArtifactLocation> Previewer::location_of(const model::Flow& flow,
                                                              const model::StoredStatus& stored) try {
  const auto uses_artifacts = [](const model::Step& step) { return step.short_form->uses_artifacts(); };
  if (std::ranges::none_of(flow.spec.steps, uses_artifacts)) return std::nullopt;
  return artifact_location(cluster_, flow, stored, stores_);
} catch (const RequestError& error) {
  if (error.code != http::not_found && error.code != http::forbidden) throw;
  if (error.code == http::not_found) {
    console_.warn(fmt::format("steps of \"{}\" that use artifacts will be Blocked: {}", flow.meta.name, error.what()));
  } else if (std::ranges::any_of(flow.spec.steps, &model::Step::has_cache)) {
    console_.warn(fmt::format("more of \"{}\" may be cached than is shown: {}", flow.meta.name, error.what()));
  }
  return std::nullopt;
}

}  // namespace jobflow::cli
