#include "jobs/config_maps.hpp"

#include <fmt/format.h>

#include "base/digest.hpp"
#include "jobs/jobs.hpp"
#include "json/hash.hpp"
#include "model/pipeline/resolve.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

void add_reference(const json::Value& reference, ConfigMapNames& names) {
  const std::string_view name = json::text(at(reference, "name"));
  if (name.empty()) return;
  bool& is_optional = names.emplace(name, true).first->second;
  is_optional = is_optional && json::is_true(at(reference, "optional"));
}

bool is_known_name(std::string_view name) {
  return !model::find_reference(name);
}

}  // namespace

void add_config_maps_of(const json::Value& pod_template, ConfigMapNames& names) {
  const json::Value& pod = at(pod_template, "spec");
  for (const json::Value& volume : json::items(at(pod, "volumes"))) {
    add_reference(at(volume, "configMap"), names);
    for (const json::Value& source : json::items(at(volume, "projected", "sources")))
      add_reference(at(source, "configMap"), names);
  }
  for (const std::string_view list : {"containers", "initContainers"}) {
    for (const json::Value& container : json::items(at(pod, list))) {
      for (const json::Value& source : json::items(at(container, "envFrom")))
        add_reference(at(source, "configMapRef"), names);
      for (const json::Value& variable : json::items(at(container, "env")))
        add_reference(at(variable, "valueFrom", "configMapKeyRef"), names);
    }
  }
}

bool tracks_config_maps(const model::Flow& flow, const model::Step& step) {
  if (step.is_sub_flow()) return false;
  return step.has_cache() || step.needs_approval || flow.spec.template_policy == model::TemplatePolicy::Follow;
}

ConfigMapNames config_maps_of(const model::Flow& flow, const model::Step& step, std::string_view template_spec,
                              const model::JobKind* described) {
  // Few steps name any, and building each job of a large flow would take long.
  const std::initializer_list<std::string_view> parts = {template_spec,
                                                         step.job,
                                                         step.patch,
                                                         step.short_form->container,
                                                         step.short_form->settings.pod,
                                                         flow.spec.short_form->settings.pod};
  if (std::ranges::all_of(parts, [](std::string_view part) { return part.find("configMap") == std::string::npos; }))
    return {};
  const model::JobKind kind = step.job.empty() ? model::JobKind::Volcano : step.job_kind;
  return config_maps_in_job(
      {flow, step, {}, described != nullptr ? *described : kind, template_spec, {}, model::flow_values(flow)});
}

std::string missing_config_map(const ConfigMapNames& names, const model::ConfigMapVersions& known) {
  for (const auto& [name, is_optional] : names) {
    if (!is_optional && is_known_name(name) && !known.contains(name)) return name;
  }
  return {};
}

model::TemplateDigest config_maps_digest(const ConfigMapNames& names, const model::ConfigMapVersions& known) {
  std::string text;
  for (const std::string& name : std::views::keys(names) | std::views::filter(is_known_name)) {
    const auto found = known.find(name);
    text += fmt::format("{}={}\n", name, found == known.end() ? "" : found->second.digest);
  }
  if (text.empty() || !missing_config_map(names, known).empty()) return 0;
  // 31 bits, so that the whole digest is a positive number in JSON.
  return std::max<model::TemplateDigest>(model::fnv_hash(text) >> 33U, 1) << 32U;
}

model::ConfigMapVersion read_config_map(const json::Value& config_map) {
  constexpr std::size_t digest_length = 26;
  std::string content;
  for (const std::string_view field : {"data", "binaryData"})
    content += json::members(at(config_map, field)).empty() ? "{}" : json::canonical(at(config_map, field));
  return {digest(content, digest_length), std::string(json::text(at(config_map, "metadata", "resourceVersion")))};
}

}  // namespace jobflow::jobs
