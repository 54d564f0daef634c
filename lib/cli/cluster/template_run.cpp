#include "cli/cluster/template_run.hpp"

#include <fmt/core.h>

#include "cli/cluster/flow_jobs.hpp"
#include "cli/input/assignments.hpp"
#include "jobs/sub_flow/child_flow.hpp"

namespace jobflow::cli {
namespace {

// A required parameter has no default to tell its type. It is a text, unless it is written as a list.
json::Document declared_params(const json::Value& spec, std::span<const std::string> assignments) {
  json::Document declared;
  json::Editor params(declared);
  for (const auto& [name, value] : json::members(json::at(spec, "params"))) params.copy(json::text(name), value);
  for (const json::Value& required : json::items(json::at(spec, "requiredParams"))) {
    const std::string_view name = json::text(required);
    const bool is_list = std::ranges::any_of(assignments, [&](const std::string& assignment) {
      return assignment.starts_with(fmt::format("{}=[", name)) && assignment.ends_with(']');
    });
    if (is_list) {
      params.list(name);
    } else {
      params.set(name, "");
    }
  }
  return declared;
}

// A parent decides some things for its child, so it takes those from the template.
void call_template(json::Editor spec, std::string_view name, const json::Value& of_template, const json::Value& given) {
  const std::string_view store = json::text(json::at(of_template, "artifactStore"));
  if ((!store.empty() && store != "default") || !json::at(of_template, "artifactClaim").IsNull()) {
    throw std::runtime_error(
        fmt::format("jobflowtemplate \"{}\" chooses where its artifacts go, and a flow that does so "
                    "takes the right to create jobs",
                    name));
  }
  for (const std::string_view field : {"ttlSecondsAfterFinished", "history", "updatePolicy", "templatePolicy"}) {
    if (!json::at(of_template, field).IsNull()) spec.copy(field, json::at(of_template, field));
  }
  json::Editor call = spec.append_object("flows").set("name", "main").object("flow").set("template", name);
  if (!json::members(given).empty()) call.copy("params", given);
}

bool may_create_jobs(Cluster& cluster) {
  return cluster.allows("create", resource_of(model::JobKind::Batch)) ||
         cluster.allows("create", resource_of(model::JobKind::Volcano));
}

}  // namespace

std::string_view flow_template_named_by(std::string_view argument) {
  for (const std::string_view kind :
       {"jobflowtemplate.flow.volcano.sh/", "jobflowtemplates/", "jobflowtemplate/", "jft/"}) {
    if (argument.starts_with(kind)) return argument.substr(kind.size());
  }
  return {};
}

json::Document flow_from_template(Cluster& cluster, std::string_view name, std::span<const std::string> assignments) {
  const json::Document stored = cluster.get(job_flow_templates.object(cluster.ns(), name));
  json::Document given;
  assign_params(assignments, declared_params(json::at(stored, "spec"), assignments), json::Editor(given));

  json::Document flow;
  json::Editor root(flow);
  root.object("metadata").set("name", name).object("labels").set(flow_template_label, model::label_value(name));
  root.copy("spec", json::at(stored, "spec"));
  try {
    jobs::apply_params(root.object("spec"), given);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("jobflowtemplate \"{}\": {}; give it with -p NAME=VALUE", name, error.what()));
  }
  if (!may_create_jobs(cluster))
    call_template(root.erase("spec").object("spec"), name, json::at(stored, "spec"), given);
  return flow;
}

}  // namespace jobflow::cli
