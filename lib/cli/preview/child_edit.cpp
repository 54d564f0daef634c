#include "cli/preview/child_edit.hpp"

#include <fmt/core.h>

#include "jobs/jobs.hpp"
#include "model/pipeline/artifacts.hpp"
#include "store/artifact_store.hpp"

namespace jobflow::cli {

ChildEdit render_child_edit(const model::Flow& flow, const model::Step& step, const std::string& store_name,
                            const model::NodeRecord& head, const plan::NextJob& next,
                            const NamespaceTemplates& templates) {
  ChildEdit edit{.step = step.name,
                 .name = next.item.empty() ? step.name : fmt::format("{}[{}]", step.name, model::item_label(next.item)),
                 .child = next.edited_child->name};
  const json::Value* spec = templates.find(step.template_name);
  if (step.job.empty() && spec == nullptr) {
    edit.problem = fmt::format("{} cannot be read", step.template_name);
    return edit;
  }
  const std::string template_spec = step.job.empty() ? json::dump(*spec) : "";
  jobs::Surroundings around{.store_name = store_name,
                            .retry = head.retry_failed,
                            .edited_child = edit.child,
                            .made_by_targets = next.made_by_targets,
                            .must_run = next.must_run};
  if (store_name.empty()) around.own_claim = model::FolderUrl(store::own_claim_of(flow).root).volume;
  const model::TopologyLevels no_levels;
  auto result = jobs::render(
      {flow, step, next.attempt, model::JobKind::Flow, template_spec, no_levels, next.values, next.item, around});
  if (auto* rendered = std::get_if<jobs::Rendered>(&result)) {
    edit.body = std::move(rendered->body);
  } else {
    edit.problem = std::get<model::Note>(result).message;
  }
  return edit;
}

json::Document edited_child(const json::Value& child, const ChildEdit& edit) {
  json::Document edited = json::clone(child);
  json::Editor(edited).copy("spec", json::at(json::parse(edit.body), "spec"));
  const std::int64_t generation = json::integer(json::at(child, "metadata", "generation")).value_or(0);
  json::Editor(edited).object("metadata").set("generation", generation + 1);
  return edited;
}

}  // namespace jobflow::cli
