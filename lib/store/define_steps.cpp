#include "store/define_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "json/hash.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/pipeline/resolve.hpp"
#include "store/volcano/patch_defaults.hpp"
#include "values/filled_step.hpp"
#include "values/flow_params.hpp"

namespace jobflow::store {
namespace {

using Part = model::Definition::Part;

std::string canonical_if_any(const json::Value& object) {
  return json::members(object).empty() ? "" : json::canonical(object);
}

std::string as_text(const model::TextMap& map) {
  std::string text;
  for (const auto& [name, value] : map) text += fmt::format("{}={}:{}", name, value.size(), value);
  return text;
}

// The variables that the step ends up with, so that one which it overrides cannot rerun it.
std::string effective_env(values::FilledStep& filled) {
  filled.own.env.merge(filled.of_flow.env);
  return as_text(filled.own.env);
}

class Definer {
 public:
  // `flow` gives the values and the settings that all steps share.
  Definer(const json::Value& object, const model::Flow& flow) : flow_(flow), patches_(object) {}

  bool saw_defaulted_patch() const { return saw_defaulted_patch_; }

  void define(model::Step& step) {
    if (step.is_sub_flow()) return define_sub_flow(step);
    values::Filler filler(model::flow_values(flow_), model::Escape::WhereNeeded);
    values::FilledStep filled = values::fill_step(flow_, step, filler);
    const auto add = [&](Part part, const std::string& content) {
      if (!content.empty()) step.definition.add(part, content);
    };
    add(Part::Template, step.template_name == step.name ? "" : step.template_name);
    add(Part::Job, step.job.empty() ? "" : json::canonical(filled.job));
    const PatchDigests patch = step.patch.empty() ? PatchDigests() : patches_.read(step, filled.patch);
    add(Part::Patch, patch.fields);

    const std::string placement = values::take_placement(filled);
    add(Part::Container, canonical_if_any(filled.container));
    add(Part::Env, effective_env(filled));
    add(Part::Pod, canonical_if_any(filled.of_flow.pod) + canonical_if_any(filled.own.pod));
    if (const model::Workspace& workspace = flow_.spec.short_form->workspace; !workspace.mount_path.empty())
      add(Part::Workspace, filled.workspace_claim + ":" + workspace.mount_path + (workspace.read_only ? ":ro" : ""));
    add(Part::OutputNames,
        fmt::to_string(fmt::join(step.short_form->outputs, ",")) + as_text(step.short_form->output_files));
    add_items_and_files(step, "");
    add(Part::PatchDefaults, patch.with_defaults);
    add(Part::Placement, placement);
    if (patch.inexact) step.definition.mark_inexact();
    saw_defaulted_patch_ = saw_defaulted_patch_ || patch.defaulted;
  }

 private:
  // The flow's `env`, `pod` and workspace do not reach into a sub-flow.
  void define_sub_flow(model::Step& step) {
    if (!step.template_name.empty()) step.definition.add(Part::Template, step.template_name);
    if (!step.job.empty()) step.definition.add(Part::Job, json::canonical(json::parse(step.job)));
    add_items_and_files(step, json::canonical(values::fill_flow_params(flow_, step, model::flow_values(flow_))));
  }

  void add_items_and_files(model::Step& step, const std::string& params) {
    const model::StepShortForm& form = *step.short_form;
    const auto add = [&](Part part, const std::string& content) {
      if (!content.empty()) step.definition.add(part, content);
    };
    add(Part::FanOut, step.for_each ? "forEach" : "");
    add(Part::Results, lists_of(form.results_of));
    add(Part::Script, form.script);
    add(Part::Artifacts, as_text(form.artifacts));
    add(Part::Inputs, as_text(form.inputs) + inputs_from_caller(form));
    add(Part::Params, params);
    if (form.job_results_of != form.results_of) step.definition.add(Part::JobResults, lists_of(form.job_results_of));
  }

  // No step of this flow has made these, so only their places tell that they are others.
  std::string inputs_from_caller(const model::StepShortForm& form) const {
    const model::TextMap& given = flow_.spec.short_form->caller.inputs;
    std::string places;
    for (const std::string& text : std::views::values(form.inputs)) {
      const auto reference = model::parse_artifact_reference(text);
      const bool is_input = reference && reference->kind == model::Reference::Kind::Input;
      if (const auto found = is_input ? given.find(reference->name) : given.end(); found != given.end())
        places += found->second;
    }
    return places;
  }

  std::string lists_of(const std::vector<std::string>& names) {
    if (list_digests_.empty() && !names.empty()) {
      for (const model::Step& step : flow_.spec.steps)
        list_digests_[step.name] = step.for_each ? step.for_each->list_digest : "";
    }
    std::string digests;
    for (const std::string& name : names) digests += list_digests_[name];
    return digests;
  }

  const model::Flow& flow_;
  PatchReader patches_;
  model::TextMap list_digests_;  // by step, filled at the first use
  bool saw_defaulted_patch_ = false;
};

}  // namespace

void define_steps(const json::Value& object, model::Flow& flow) {
  // Only the validator bounds the work of filling in values, and no step of an invalid flow is started or judged.
  const model::Flow without_values;
  Definer definer(object, std::ranges::all_of(flow.errors, model::reports_size) ? flow : without_values);
  for (std::size_t index = 0; index < flow.spec.steps.size(); ++index) {
    try {
      definer.define(flow.spec.steps[index]);
    } catch (const values::InvalidField& error) {
      // The flow's values and the step's each fit, and together do not.
      flow.errors.push_back(
          {model::ErrorType::Invalid, fmt::format("spec.flows[{}]", index), "", error.path + ": " + error.what()});
      break;
    }
  }
  flow.schema.patches_defaulted = definer.saw_defaulted_patch();
}

}  // namespace jobflow::store
