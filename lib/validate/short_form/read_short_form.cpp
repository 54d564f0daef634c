#include "validate/short_form/read_short_form.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "values/filler.hpp"

namespace jobflow::validate {
namespace {

using json::at;
using values::as_text;

constexpr auto fields = std::to_array<std::string_view>(
    {"params", "workspace", "env", "pod", "labels", "annotations", "container", "outputs", "if", "forEach", "script",
     "outputFiles", "artifacts", "inputs", "artifactStore", "artifactClaim", "flow", "locks", "caller"});

bool has_any_field(const json::Value& holder) {
  return std::ranges::any_of(fields, [&](std::string_view field) { return !at(holder, field).IsNull(); });
}

model::TextMap read_map(const json::Value& map) {
  model::TextMap texts;
  for (const auto& entry : json::members(map)) {
    if (!entry.value.IsNull()) texts.emplace(json::text(entry.name), as_text(entry.value));
  }
  return texts;
}

std::string read_object(const json::Value& object) {
  return json::members(object).empty() || json::too_deep(object) ? "" : json::dump(object);
}

model::PodSettings read_settings(const json::Value& holder) {
  return {read_map(at(holder, "env")), read_object(at(holder, "pod")), read_map(at(holder, "labels")),
          read_map(at(holder, "annotations"))};
}

std::vector<std::string> names_of_json_params(const json::Value& params) {
  std::vector<std::string> names;
  for (const auto& [name, value] : json::members(params)) {
    if (!value.IsString()) names.emplace_back(json::text(name));
  }
  return names;
}

model::Caller read_caller(const json::Value& given) {
  model::Caller caller{.root = as_text(at(given, "root")),
                       .root_uid = as_text(at(given, "rootUID")),
                       .inputs = read_map(at(given, "inputs")),
                       .claim_name = as_text(at(given, "claimName")),
                       .made_by_targets = as_text(at(given, "madeByTargets")),
                       .must_run = json::is_true(at(given, "mustRun"))};
  std::ranges::transform(json::items(at(given, "path")), std::back_inserter(caller.path), as_text);
  return caller;
}

}  // namespace

bool uses_short_form(const json::Value& spec) {
  return has_any_field(spec) || std::ranges::any_of(json::items(at(spec, "flows")), has_any_field);
}

model::FlowShortForm read_flow_short_form(const json::Value& spec) {
  const json::Value& workspace = at(spec, "workspace");
  const auto has_values = [](const json::Value& step) {
    return !json::items(at(step, "outputs")).empty() || !json::members(at(step, "outputFiles")).empty() ||
           !at(step, "forEach").IsNull() || !at(step, "flow").IsNull();
  };
  return {.settings = read_settings(spec),
          .workspace = {as_text(at(workspace, "mountPath")), as_text(at(workspace, "claimName")),
                        as_text(at(workspace, "claim")), json::is_true(at(workspace, "readOnly"))},
          .artifact_store = as_text(at(spec, "artifactStore")),
          .artifact_claim = read_object(at(spec, "artifactClaim")),
          .params = read_map(at(spec, "params")),
          .json_params = names_of_json_params(at(spec, "params")),
          .outputs = read_map(at(spec, "outputs")),
          .artifacts = read_map(at(spec, "artifacts")),
          .caller = read_caller(at(spec, "caller")),
          .references_in_jobs = !json::members(at(spec, "params")).empty() ||
                                std::ranges::any_of(json::items(at(spec, "flows")), has_values)};
}

model::StepShortForm read_step_short_form(const Field& step) {
  model::StepShortForm form{.settings = read_settings(step.value()),
                            .container = read_object(step["container"].value()),
                            .script = std::string(json::text(step["script"].value())),
                            .output_files = read_map(step["outputFiles"].value()),
                            .artifacts = read_map(step["artifacts"].value()),
                            .inputs = read_map((step["flow"].present() ? step["flow"] : step)["inputs"].value()),
                            .flow_params = read_object(step["flow"]["params"].value())};
  for (const json::Value& lock : json::items(step["locks"].value()))
    form.locks.emplace_back(json::text(at(lock, "name")), json::integer(at(lock, "limit")).value_or(1));
  std::ranges::copy(std::views::keys(form.output_files), std::back_inserter(form.outputs));
  for (const json::Value& name : json::items(step["outputs"].value())) form.outputs.emplace_back(json::text(name));
  std::ranges::sort(form.outputs);
  for (const Field& entry : step["if"].items()) {
    model::Requirement& requirement = form.requirements.emplace_back(
        model::Requirement{as_text(entry["value"].value()), entry["operator"].choice<model::Requirement::Operator>()});
    std::ranges::transform(json::items(entry["values"].value()), std::back_inserter(requirement.values), as_text);
  }
  return form;
}

}  // namespace jobflow::validate
