#include "validate/strict/strict_flow.hpp"

#include "json/merge.hpp"
#include "validate/kinds/inline_job.hpp"
#include "validate/strict/check_types.hpp"
#include "validate/strict/volcano_admission.hpp"

namespace jobflow::validate {
namespace {

bool is_empty_text(const Field& field) {
  return field.present() && field.empty();
}

void check_job(const Field& step) {
  const Field job = step["job"]["spec"];
  const Field patch = step["patch"]["jobSpec"];
  const std::string_view type = job_spec_type(step.value());
  check_types(step["container"], "Container");
  check_types(step["pod"], "PodSpec");
  if (job.present()) check_types(job, type);
  if (patch.present()) check_types(patch, type);
  if (type != "VolcanoJobSpec") return;
  if (!job.present()) return check_volcano_patch(patch);
  if (json::too_deep(job.value()) || json::too_deep(patch.value())) return;
  json::Document merged;
  merged.CopyFrom(job.value(), merged.GetAllocator());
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
    if (const Field probe = step["dependsOn"]["probe"]; probe.present()) check_probe(probe);
  }
}

}  // namespace jobflow::validate
