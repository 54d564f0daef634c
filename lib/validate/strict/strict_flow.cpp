#include "validate/strict/strict_flow.hpp"

#include <array>

#include "json/merge.hpp"
#include "validate/inline_jobs/inline_job.hpp"
#include "validate/strict/check_types.hpp"
#include "validate/strict/unmatched_parts.hpp"
#include "validate/strict/volcano_admission.hpp"

namespace jobflow::validate {
namespace {

bool is_empty_text(const Field& field) {
  return field.present() && field.empty();
}

void check_job_set_order(const Field& spec) {
  constexpr std::array<std::string_view, 2> statuses = {"Ready", "Complete"};
  for (const Field& job : spec["replicatedJobs"].items()) {
    for (const Field& dependency : job["dependsOn"].items()) dependency["status"].one_of(statuses);
  }
}

void check_patch_parts(const Field& spec, const Field& step) {
  const Field patch = step["patch"]["jobSpec"];
  for (const json::Unmatched& part : unmatched_parts(spec.value(), step.value(), step["job"]["spec"].value())) {
    if (!part.is_whole) patch[part.path].report(model::ErrorType::Forbidden, part.mistake());
  }
}

void check_list_length(const Field& list) {
  // items() reports a list that is too long.
  if (json::items(list.value()).size() > max_items) list.items();
}

void check_written_lists(const Field& for_each) {
  check_list_length(for_each["items"]);
  if (!for_each["matrix"].value().IsObject()) return;
  for (const auto& axis : for_each["matrix"].entries()) check_list_length(axis.second);
}

void check_job(const Field& step) {
  const Field job = step["job"]["spec"];
  const Field patch = step["patch"]["jobSpec"];
  const std::string_view type = job_spec_type(step.value());
  check_types(step["container"], "Container");
  check_types(step["pod"], "PodSpec");
  if (job.present()) check_types(job, type);
  if (patch.present()) check_types(patch, type);
  if (type == "JobSetSpec") {
    check_job_set_order(job);
    check_job_set_order(patch);
  }
  if (type != "VolcanoJobSpec") return;
  if (!job.present()) return check_volcano_patch(patch);
  if (json::too_deep(job.value()) || json::too_deep(patch.value())) return;
  json::Document merged = json::clone(job.value());
  json::merge(merged, patch.value(), merged.GetAllocator());
  check_volcano_admission(job.with(merged));
}

void check_probe(const Field& probe) {
  for (const std::string_view list : {"taskStatusList", "httpGetList", "tcpSocketList"}) {
    for (const Field& check : probe[list].items()) {
      check["taskName"].text(syntax::anything, max_name_length);
      if (const Field header = check["httpHeader"]; header.present()) {
        // A value without a name has been reported.
        if (header["value"].empty()) header["name"].required();
        header["value"].required();
      }
    }
  }
}

}  // namespace

void check_spec_strictly(const Field& spec) {
  if (is_empty_text(spec["jobRetainPolicy"])) spec["jobRetainPolicy"].word();
  check_types(spec["pod"], "PodSpec");
  for (const Field& rule : spec["failurePolicy"]["rules"].items()) {
    if (is_empty_text(rule["name"])) rule["name"].text(syntax::rule_name);
  }
  for (const Field& step : spec["flows"].items()) {
    check_job(step);
    check_patch_parts(spec, step);
    check_written_lists(step["forEach"]);
    if (const Field probe = step["dependsOn"]["probe"]; probe.present()) check_probe(probe);
  }
}

}  // namespace jobflow::validate
