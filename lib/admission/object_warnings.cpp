#include "admission/object_warnings.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "model/names.hpp"
#include "validate/schema/unknown_fields.hpp"
#include "validate/short_form/room_warnings.hpp"
#include "validate/short_form/text_warnings.hpp"

namespace jobflow::admission {

void warn_of_errors(std::string_view what, const model::Errors& errors, Warnings& warnings) {
  std::vector<std::string> lines;
  for (const model::FieldError& error : errors) lines.push_back(fmt::format("{}: {}", what, model::to_string(error)));
  warnings.add_some(lines, "errors");
}

void warn_of_unknown_fields(const json::Value& object, Warnings& warnings) {
  std::vector<std::string> lines;
  for (const model::FieldError& field : validate::unknown_fields(object)) {
    if (!validate::is_misspelling(field))
      lines.push_back(field.path + ": unknown field; unless the cluster knows it, the step will be Blocked");
  }
  warnings.add_some(lines, "unknown fields");
}

void warn_of_texts(const json::Value& object, Warnings& warnings) {
  std::vector<std::string> lines;
  for (const model::FieldError& field : validate::text_warnings(object))
    lines.push_back(field.path + ": " + field.detail);
  warnings.add_some(lines, "texts pass no value");
}

void warn_of_size(const model::Flow& flow, Warnings& warnings) {
  std::vector<std::string> lines;
  for (const model::FieldError& field : validate::room_warnings(flow))
    lines.push_back(field.path + ": " + field.detail);
  warnings.add_some(lines, "warnings about size");
}

void warn_of_missing_templates(const model::Flow& flow, const Lookups& lookups, Warnings& warnings) {
  std::unordered_set<std::string_view> seen;
  std::vector<std::string> lines;
  for (const model::Step& step : flow.spec.steps) {
    const std::string& name = step.template_name;
    if (name.empty() || !seen.insert(name).second || lookups.template_exists(flow.meta.ns, name)) continue;
    lines.push_back(fmt::format(
        "{} {} was not found; step {} cannot start without it", step.is_sub_flow() ? "JobFlowTemplate" : "JobTemplate",
        model::shown(name.substr(step.is_sub_flow() ? model::flow_template_prefix.size() : 0)), step.name));
  }
  warnings.add_some(lines, "templates were not found");
}

void warn_of_overridden_names(const json::Value& flow, std::string_view ns, Warnings& warnings) {
  std::vector<std::string> lines;
  const auto steps = json::items(json::at(flow, "spec", "flows"));
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const json::Value& metadata = json::at(steps[index], "job", "metadata");
    const auto ignored = [&](std::string_view field, std::string_view why) {
      lines.push_back(fmt::format("spec.flows[{}].job.metadata.{} is ignored: {}", index, field, why));
    };
    for (const std::string_view field : {"name", "generateName"}) {
      if (!json::text(json::at(metadata, field)).empty()) ignored(field, "a job is named after its flow and step");
    }
    for (const std::string_view field : {"ownerReferences", "finalizers"}) {
      if (!json::items(json::at(metadata, field)).empty()) ignored(field, "a job belongs to its flow alone");
    }
    if (const std::string_view own = json::text(json::at(metadata, "namespace")); !own.empty() && own != ns) {
      ignored("namespace", "a job runs in its flow's namespace");
    }
  }
  warnings.add_some(lines, "fields of jobs are ignored");
}

}  // namespace jobflow::admission
