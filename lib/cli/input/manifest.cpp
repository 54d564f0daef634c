#include "cli/input/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/input/kind_errors.hpp"
#include "cli/input/store_errors.hpp"
#include "model/names.hpp"
#include "schedule/cron_flow.hpp"
#include "store/load_flow.hpp"
#include "validate/schema/unknown_fields.hpp"
#include "validate/validate.hpp"

namespace jobflow::cli {
namespace {

using model::ErrorType;

// By ManifestKind.
constexpr auto kind_names = std::to_array<std::string_view>(
    {"JobFlow", "JobTemplate", "CronJobFlow", "ArtifactStore", "JobFlowTemplate", "JobKind", "ConfigMap"});

// Only the kinds of our own group.
std::optional<ManifestKind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  return found == kind_names.end() || name == to_string(ManifestKind::ConfigMap)
             ? std::nullopt
             : std::optional(static_cast<ManifestKind>(found - kind_names.begin()));
}

// Another project may have a JobTemplate of its own, but a near miss of ours is a mistake.
bool meant_for_us(std::string_view api_version, std::string_view kind) {
  if (api_version.starts_with("flow.volcano.sh")) return true;
  const bool other_project =
      api_version.find('/') != std::string_view::npos && api_version.find("volcano") == std::string_view::npos;
  return kind_named(kind) && !other_project;
}

model::Errors check_type(std::string_view api_version, std::string_view kind) {
  model::Errors errors;
  if (api_version.empty()) errors.push_back({.type = ErrorType::Required, .path = "apiVersion"});
  if (kind.empty()) errors.push_back({.type = ErrorType::Required, .path = "kind"});
  if (!errors.empty() || !meant_for_us(api_version, kind)) return errors;
  if (api_version != model::flow_group_version) {
    errors.push_back({ErrorType::NotSupported, "apiVersion", model::shown(api_version),
                      fmt::format("supported values: \"{}\"", model::flow_group_version)});
  }
  if (!kind_named(kind) && kind != "StepResult" && kind != "HistoryEntry") {
    errors.push_back(
        {ErrorType::NotSupported, "kind", model::shown(kind),
         R"(supported values: "JobFlow", "JobTemplate", "CronJobFlow", "ArtifactStore", "JobFlowTemplate", "JobKind")"});
  }
  return errors;
}

std::string child_path(const std::string& parent, std::string_view field) {
  return parent.empty() || field.empty() ? parent + std::string(field) : fmt::format("{}.{}", parent, field);
}

// `list` is the List that holds the object, or null. As in kubectl, the items of a JobFlowList need not say their type.
void add_object(ManifestSet& set, Manifest candidate, const json::Value& list) {
  const auto report = [&](std::string field, std::string message) {
    const int line = candidate.document->line_of(child_path(candidate.path, field));
    set.problems.push_back({candidate.file, line, "", std::move(field), std::move(message)});
  };
  const json::Value& object = *candidate.object;
  if (!object.IsObject()) return report("", "not a Kubernetes object");

  std::string_view api_version = json::text(json::at(object, "apiVersion"));
  std::string_view kind = json::text(json::at(object, "kind"));
  if (const std::string_view list_kind = json::text(json::at(list, "kind")); api_version.empty() && kind.empty()) {
    api_version = json::text(json::at(list, "apiVersion"));
    kind = list_kind.substr(0, list_kind.rfind("List"));
  }
  if (kind.ends_with("List") && object.HasMember("items")) {
    std::size_t index = 0;
    for (const json::Value& item : json::items(json::at(object, "items"))) {
      Manifest inner = candidate;
      inner.object = &item;
      inner.path = child_path(candidate.path, fmt::format("items[{}]", index++));
      add_object(set, std::move(inner), object);
    }
  } else if (const model::Errors errors = check_type(api_version, kind); !errors.empty()) {
    for (const model::FieldError& error : errors) report(error.path, model::error_body(error));
  } else if (api_version == model::flow_group_version && kind_named(kind)) {
    candidate.kind = *kind_named(kind);
    set.manifests.push_back(std::move(candidate));
  } else {
    ++set.others;
    candidate.kind = ManifestKind::ConfigMap;
    if (api_version == "v1" && kind == to_string(candidate.kind)) set.config_maps.push_back(std::move(candidate));
  }
}

// Names what an editor does not show. The parser may notice it only on the next line.
std::string_view invisible_cause(std::string_view text, int error_line) {
  for (int number = 1; number <= error_line && !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (number + 1 < error_line) continue;
    if (line.find('\t') < line.find_first_not_of(" \t")) return " (YAML is indented with spaces, not tabs)";
    if (line.find("\u00A0") != std::string_view::npos) return " (there is a no-break space on or above this line)";
  }
  return "";
}

// A JobFlowTemplate has the fields of a JobFlow, and one more.
model::Errors unknown_fields(const Manifest& manifest) {
  if (manifest.kind != ManifestKind::JobFlowTemplate) return validate::unknown_fields(*manifest.object);
  json::Document flow = json::clone(*manifest.object);
  json::Editor(flow).set("kind", "JobFlow").object("spec").erase("requiredParams");
  return validate::unknown_fields(flow);
}

model::Errors validate_strictly(const Manifest& manifest) {
  if (manifest.kind == ManifestKind::JobTemplate) return validate::validate_template(*manifest.object);
  if (manifest.kind == ManifestKind::JobFlowTemplate)
    return validate::validate_flow_template(*manifest.object, {.strict = true});
  if (manifest.kind == ManifestKind::JobKind) return kind_errors(*manifest.object);
  if (manifest.kind == ManifestKind::ArtifactStore) return store_errors(*manifest.object);
  if (manifest.kind == ManifestKind::JobFlow) return store::load_flow(*manifest.object, {.strict = true}).errors;
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return schedule::read_cron_flow(*manifest.object, {.strict = true}, now).errors;
}

}  // namespace

std::string_view to_string(ManifestKind kind) {
  return kind_names.at(static_cast<std::size_t>(kind));
}

std::string_view Manifest::name() const {
  return json::text(json::at(*object, "metadata", "name"));
}

std::string_view Manifest::title() const {
  return name().empty() ? json::text(json::at(*object, "metadata", "generateName")) : name();
}

std::string_view Manifest::ns() const {
  return json::text(json::at(*object, "metadata", "namespace"));
}

Problem Manifest::problem(std::string field, std::string message) const {
  const int line = document->line_of(child_path(path, field));
  std::string subject(to_string(kind));
  if (!title().empty()) subject.append(" ").append(title());
  return {file, line, std::move(subject), std::move(field), std::move(message)};
}

Problems Manifest::problems(const model::Errors& errors) const {
  Problems found;
  for (const model::FieldError& error : errors) found.push_back(problem(error.path, model::error_body(error)));
  std::ranges::stable_sort(found, {}, &Problem::line);
  return found;
}

void ManifestSet::add(const std::string& file, std::string_view text) {
  try {
    for (json::YamlDocument& parsed : json::parse_yaml(text)) {
      const auto document = std::make_shared<const json::YamlDocument>(std::move(parsed));
      add_object(*this, {.file = file, .document = document, .object = &document->value()}, json::Value());
    }
  } catch (const json::YamlError& error) {
    const auto message = fmt::format("cannot be read as YAML: {}{}", error.what(), invisible_cause(text, error.line));
    problems.push_back({.file = file, .line = error.line, .message = message});
  }
}

Problems lint(const Manifest& manifest) {
  model::Errors errors = unknown_fields(manifest);
  const model::Errors unknown = errors;
  std::ranges::copy_if(validate_strictly(manifest), std::back_inserter(errors), [&](const model::FieldError& error) {
    return std::ranges::find(unknown, error) == unknown.end();
  });
  return manifest.problems(errors);
}

}  // namespace jobflow::cli
