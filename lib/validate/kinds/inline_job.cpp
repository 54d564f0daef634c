#include "validate/kinds/inline_job.hpp"

#include <array>

#include "json/merge.hpp"
#include "validate/kinds/check_job_set.hpp"
#include "validate/kinds/check_kueue.hpp"
#include "validate/kinds/check_metadata.hpp"
#include "validate/kinds/check_volcano_job.hpp"

namespace jobflow::validate {
namespace {

// In the order of JobKind.
constexpr std::array<std::string_view, 3> api_versions = {"batch/v1", "batch.volcano.sh/v1alpha1",
                                                          "jobset.x-k8s.io/v1alpha2"};
constexpr std::array<std::string_view, 3> kinds = {"Job", "Job", "JobSet"};

void check_type(const Field& job) {
  const auto position = job["apiVersion"].required().one_of(api_versions);
  const Field kind = job["kind"].required();
  if (position) kind.one_of(std::span(kinds).subspan(*position, 1));
}

}  // namespace

std::optional<model::JobKind> inline_job_kind(const json::Value& job) {
  for (std::size_t position = 0; position < kinds.size(); ++position) {
    if (json::text(json::at(job, "apiVersion")) == api_versions.at(position) &&
        json::text(json::at(job, "kind")) == kinds.at(position)) {
      return static_cast<model::JobKind>(position);
    }
  }
  return std::nullopt;
}

bool is_lone_container(const json::Value& step) {
  return json::at(step, "container").IsObject() && json::at(step, "template").IsNull() &&
         json::at(step, "job").IsNull();
}

std::string_view job_spec_type(const json::Value& step) {
  if (is_lone_container(step)) return "BatchJobSpec";
  const json::Value& job = json::at(step, "job");
  const auto kind = job.IsNull() ? model::JobKind::Volcano : inline_job_kind(job);
  if (kind == model::JobKind::Batch) return "BatchJobSpec";
  if (kind == model::JobKind::JobSet) return "JobSetSpec";
  return kind ? "VolcanoJobSpec" : "";
}

std::optional<model::JobKind> check_inline_job(const Field& job, const json::Value& patch) {
  check_type(job);
  const Field metadata = job["metadata"].object();
  check_labels_and_annotations(metadata);
  check_queue_name(metadata);

  json::Document merged;
  if (patch.IsObject()) {
    merged.CopyFrom(job["spec"].object().value(), merged.GetAllocator());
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
