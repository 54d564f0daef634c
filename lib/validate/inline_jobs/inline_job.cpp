#include "validate/inline_jobs/inline_job.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "json/merge.hpp"
#include "validate/inline_jobs/check_job_set.hpp"
#include "validate/inline_jobs/check_kueue.hpp"
#include "validate/inline_jobs/check_metadata.hpp"
#include "validate/inline_jobs/check_volcano_job.hpp"

namespace jobflow::validate {
namespace {

// The built-in kinds that a step may write out.
std::span<const model::JobKind> written_kinds() {
  return std::span(model::built_in_kinds()).first(3);
}

// A kind of a custom resource. One in the group of a built-in kind is a slip, and so is one of Kubernetes' own.
bool may_be_described(std::string_view api_version) {
  const std::size_t slash = api_version.find('/');
  const std::string_view group = api_version.substr(0, slash);
  return slash != std::string_view::npos && group.find('.') != std::string_view::npos &&
         syntax::subdomain.matches(group) && syntax::service_name.matches(api_version.substr(slash + 1)) &&
         std::ranges::count(model::built_in_kinds(), group, &model::JobKind::group) == 0;
}

bool is_kind_name(std::string_view kind) {
  return !kind.empty() && kind.size() <= max_label_length && std::ranges::all_of(kind, is_alphanumeric);
}

void check_type(const Field& job) {
  const Field kind = job["kind"].required();
  if (may_be_described(json::text(job["apiVersion"].value()))) {
    kind.text({is_kind_name, "must be the name of a kind, such as PyTorchJob"});
    return;
  }
  std::vector<std::string_view> api_versions;
  for (const model::JobKind& known : written_kinds()) api_versions.emplace_back(known->api_version);
  if (const auto position = job["apiVersion"].required().one_of(api_versions))
    kind.one_of(std::array<std::string_view, 1>{written_kinds()[*position]->kind});
}

}  // namespace

std::optional<model::JobKind> inline_job_kind(const json::Value& job) {
  const std::string_view api_version = json::text(json::at(job, "apiVersion"));
  const std::string_view kind = json::text(json::at(job, "kind"));
  for (const model::JobKind& known : written_kinds()) {
    if (api_version == known->api_version && kind == known->kind) return known;
  }
  return may_be_described(api_version) && is_kind_name(kind) ? std::optional(model::JobKind(api_version, kind))
                                                             : std::nullopt;
}

bool is_lone_container(const json::Value& step) {
  return json::at(step, "container").IsObject() && json::at(step, "template").IsNull() &&
         json::at(step, "job").IsNull() && json::at(step, "flow").IsNull();
}

std::string_view job_spec_type(const json::Value& step) {
  if (is_lone_container(step)) return "BatchJobSpec";
  const json::Value& job = json::at(step, "job");
  const auto kind = job.IsNull() ? model::JobKind::Volcano : inline_job_kind(job);
  if (kind == model::JobKind::Batch) return "BatchJobSpec";
  if (kind == model::JobKind::JobSet) return "JobSetSpec";
  return kind == model::JobKind::Volcano ? "VolcanoJobSpec" : "";
}

std::optional<model::JobKind> check_inline_job(const Field& job, const json::Value& patch) {
  check_type(job);
  const Field metadata = job["metadata"].object();
  check_labels_and_annotations(metadata);
  check_queue_name(metadata);

  json::Document merged;
  if (patch.IsObject()) {
    merged = json::clone(job["spec"].object().value());
    json::merge(merged, patch, merged.GetAllocator());
  }
  const Field spec = patch.IsObject() ? job["spec"].with(merged) : job["spec"];
  spec.required().object();

  const auto kind = inline_job_kind(job.value());
  if (kind == model::JobKind::Batch) {
    check_workload_keys(metadata);
    check_partial_admission(metadata, spec);
    spec["ttlSecondsAfterFinished"].integer(0);
  } else if (kind == model::JobKind::JobSet) {
    check_workload_keys(metadata);
    check_job_set(spec);
  } else if (kind == model::JobKind::Volcano) {
    check_volcano_fields(spec);
    check_volcano_consistency(spec);
  }
  return kind;
}

}  // namespace jobflow::validate
