#include "validate/validate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.hpp"
#include "model/record/size.hpp"
#include "validate/field.hpp"
#include "validate/inline_jobs/check_kueue.hpp"
#include "validate/inline_jobs/check_metadata.hpp"
#include "validate/inline_jobs/check_volcano_job.hpp"
#include "validate/schema/unknown_fields.hpp"
#include "validate/short_form/check_short_form.hpp"
#include "validate/short_form/read_short_form.hpp"
#include "validate/short_form/references.hpp"
#include "validate/spec/check_sub_flow.hpp"
#include "validate/spec/read_spec.hpp"
#include "validate/strict/check_scripts.hpp"
#include "validate/strict/check_types.hpp"
#include "validate/strict/strict_flow.hpp"
#include "validate/strict/volcano_admission.hpp"

namespace jobflow::validate {
namespace {

std::string configured_domains(const model::TopologyLevels& levels) {
  std::vector<std::string> names;
  for (const std::string_view domain : model::topology_domains) {
    if (levels.contains(domain)) names.push_back(model::shown(domain));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void check_configured(const std::string& domain, const std::string& path, const ValidationOptions& options,
                      model::Errors& errors) {
  const auto& levels = options.topology_levels;
  if (!levels || levels->contains(domain)) return;
  errors.push_back({model::ErrorType::Invalid, path, model::shown(domain),
                    levels->empty() ? "the operator runs without --topology-levels"
                                    : "the operator's --topology-levels has only " + configured_domains(*levels)});
}

void check_topology(const model::FlowSpec& spec, const ValidationOptions& options, model::Errors& errors) {
  if (!spec.pack_domain.empty()) {
    check_configured(spec.pack_domain, "spec.topologyConstraint.packDomain", options, errors);
  }
  for (std::size_t index = 0; index < spec.steps.size(); ++index) {
    const std::string& domain = spec.steps[index].pack_domain;
    if (domain.empty()) continue;
    const std::string path = fmt::format("spec.flows[{}].topologyConstraint.packDomain", index);
    check_configured(domain, path, options, errors);
    if (!spec.pack_domain.empty() && std::ranges::find(model::topology_domains, domain) <
                                         std::ranges::find(model::topology_domains, spec.pack_domain)) {
      errors.push_back({model::ErrorType::Invalid, path, model::shown(domain),
                        "must be equal to or narrower than the flow's domain, " + model::shown(spec.pack_domain)});
    }
  }
}

model::FieldError too_large(std::string_view size, std::string_view remedy) {
  return {model::ErrorType::TooLong, "spec", "",
          fmt::format("{}, but etcd holds only {}; {}", size, model::max_object_bytes, remedy)};
}

void check_size(model::Flow& flow) {
  const std::size_t record_bytes = model::largest_record_bytes(flow.spec);
  if (flow.bytes + record_bytes <= model::max_object_bytes) return;
  flow.errors.push_back(
      too_large(fmt::format("the flow takes {} bytes and its record up to {} more", flow.bytes, record_bytes),
                "move inline jobs into JobTemplates, or split the flow"));
}

// Jobs are checked with their values filled in, so that a bad one is found before anything runs.
void read_all_steps(const Field& written, bool strict, model::Flow& flow) {
  std::optional<Searched> searched;
  if (uses_short_form(written.value()) && written.shallow()) searched = search_references(written, flow);
  const Field spec = searched ? written.with(searched->filled) : written;
  flow.spec.steps = read_steps(spec, strict);
  flow.spec.has_step_timeouts = std::ranges::any_of(flow.spec.steps, [](const model::Step& step) {
    return step.timeout + step.pending_timeout != model::Duration::zero();
  });
  if (strict) check_spec_strictly(spec);
  if (!searched) return;
  check_short_form(spec, flow.meta.name);
  // The search stops early in a flow whose values take too much room.
  const bool is_bounded = searched->steps.size() == flow.spec.steps.size();
  restore_references(written.value(), std::move(searched->steps), flow);
  if (strict && is_bounded) check_scripts(flow);
}

// Where the steps were not read, the policies are not to blame for naming them.
void link_steps(model::Flow& flow, const Field& list) {
  const bool unread = flow.spec.steps.empty() && list.present() && !(list.value().IsArray() && list.value().Empty());
  model::Errors unfounded;
  flow.graph = model::build_graph(flow.spec, unread ? unfounded : flow.errors);
}

// They were needed only to keep the positions in field paths right.
void drop_nameless_steps(model::Flow& flow) {
  if (std::erase_if(flow.spec.steps, [](const model::Step& step) { return step.name.empty(); }) == 0) return;
  model::Errors reported_already;
  flow.graph = model::build_graph(flow.spec, reported_already);
}

std::string_view schedule_of(const json::Value& metadata) {
  for (const json::Value& owner : json::items(json::at(metadata, "ownerReferences"))) {
    if (json::text(json::at(owner, "kind")) == "CronJobFlow") return json::text(json::at(owner, "uid"));
  }
  return {};
}

// Argo CD 2 marks an object only with a label that Helm uses too, so the field managers are asked as well.
bool is_managed_by_gitops(const json::Value& metadata) {
  const auto has = [&](std::string_view map, std::string_view key) { return !json::at(metadata, map, key).IsNull(); };
  const auto is_tool = [](const json::Value& entry) {
    const std::string_view manager = json::text(json::at(entry, "manager"));
    return manager == "argocd-controller" || manager == "kustomize-controller" || manager == "helm-controller";
  };
  return has("labels", "kustomize.toolkit.fluxcd.io/name") || has("labels", "helm.toolkit.fluxcd.io/name") ||
         has("labels", "argocd.argoproj.io/instance") || has("annotations", "argocd.argoproj.io/tracking-id") ||
         std::ranges::any_of(json::items(json::at(metadata, "managedFields")), is_tool);
}

model::ApprovalTokens read_tokens(std::string_view list) {
  constexpr std::string_view separators = ", \t\r\n";
  model::ApprovalTokens tokens;
  while (!list.empty()) {
    const std::string_view token = list.substr(0, list.find_first_of(separators));
    if (token.size() == model::approval_token_length) tokens.emplace(token);
    list.remove_prefix(std::min(list.size(), token.size() + 1));
  }
  return tokens;
}

}  // namespace

model::Metadata read_metadata(const json::Value& object) {
  const json::Value& metadata = json::at(object, "metadata");
  std::size_t annotation_bytes = 0;
  for (const auto& annotation : json::members(json::at(metadata, "annotations"))) {
    const std::string_view name = json::text(annotation.name);
    if (name != model::key::record) annotation_bytes += name.size() + json::text(annotation.value).size();
  }
  return {.ns = std::string(json::text(json::at(metadata, "namespace"))),
          .name = std::string(json::text(json::at(metadata, "name"))),
          .uid = std::string(json::text(json::at(metadata, "uid"))),
          .generation = json::integer(json::at(metadata, "generation")).value_or(0),
          .deleting = !json::at(metadata, "deletionTimestamp").IsNull(),
          // A schedule's flow may carry the tool's labels, but the tool applies only the schedule.
          .reapplied = schedule_of(metadata).empty() && is_managed_by_gitops(metadata),
          .kueue = {std::string(json::text(json::at(metadata, "labels", model::key::queue_name))),
                    std::string(json::text(json::at(metadata, "labels", model::key::priority_class)))},
          .approved = model::Sparse(read_tokens(json::text(json::at(metadata, "annotations", model::key::approved)))),
          .annotation_bytes = annotation_bytes,
          .schedule_uid = schedule_of(metadata),
          .restored_from = json::text(json::at(metadata, "annotations", model::key::restored_from)),
          .workspace_uid = json::text(json::at(metadata, "annotations", model::key::workspace_uid)),
          .locks = json::text(json::at(metadata, "annotations", model::key::locks))};
}

model::Flow read_flow(const json::Value& object, const ValidationOptions& options) {
  model::Flow flow{.meta = read_metadata(object), .bytes = stored_bytes(object)};
  const Field root = Field(object, "", flow.errors, &flow_schema()).required().object();
  const bool strict = options.strict && flow.bytes <= model::max_object_bytes;
  check_metadata(root["metadata"], strict);
  check_queue_name(root["metadata"]);
  if (strict) std::ranges::move(misspelt_fields(object), std::back_inserter(flow.errors));
  const Field spec = root["spec"].object();
  flow.spec = read_settings(spec);
  // What etcd could never hold is refused without the work of reading it.
  if (flow.bytes <= model::etcd_limit_bytes) read_all_steps(spec, strict, flow);
  link_steps(flow, spec["flows"]);
  check_referenced_ancestors(flow);
  check_topology(flow.spec, options, flow.errors);
  check_size(flow);
  drop_nameless_steps(flow);
  drop_echoes(flow.errors);
  return flow;
}

model::Errors validate_template(const json::Value& object) {
  model::Errors errors;
  const Field root = Field(object, "", errors).required().object();
  check_metadata(root["metadata"], true);
  if (const std::size_t bytes = stored_bytes(object); bytes > model::max_object_bytes) {
    errors.push_back(too_large(fmt::format("the template takes {} bytes", bytes), "move data into ConfigMaps"));
  } else if (root["spec"].shallow()) {
    check_volcano_fields(root["spec"]);
    check_volcano_admission(root["spec"]);
    check_types(root["spec"], "VolcanoJobSpec");
    std::ranges::move(misspelt_fields(object), std::back_inserter(errors));
  }
  drop_echoes(errors);
  return errors;
}

model::Errors validate_flow_template(const json::Value& object, const ValidationOptions& options) {
  model::Errors errors;
  const Field root = Field(object, "", errors).required().object();
  check_metadata(root["metadata"], true);
  check_called_spec(root["spec"], json::Value(), options, 0);
  drop_echoes(errors);
  return errors;
}

model::Errors template_gaps(const json::Value& object) {
  model::Errors gaps;
  const Field spec = Field(object, "", gaps, &flow_schema())["spec"];
  spec["tasks"].required();
  check_volcano_consistency(spec);
  return gaps;
}

}  // namespace jobflow::validate
