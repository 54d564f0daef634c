#include "api/inline_job.hpp"

#include <array>

#include "api/check_job_set.hpp"
#include "api/check_kueue.hpp"
#include "api/check_metadata.hpp"
#include "api/check_volcano_job.hpp"
#include "json/merge.hpp"

namespace jobflow::api {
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

std::optional<JobKind> inline_job_kind(const json::Value& job) {
  for (std::size_t position = 0; position < kinds.size(); ++position) {
    if (json::text(json::at(job, "apiVersion")) == api_versions.at(position) &&
        json::text(json::at(job, "kind")) == kinds.at(position)) {
      return static_cast<JobKind>(position);
    }
  }
  return std::nullopt;
}

std::optional<JobKind> check_inline_job(const Field& job, const json::Value& patch) {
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
  if (kind == JobKind::Batch) {
    check_workload_keys(metadata);
    check_partial_admission(metadata, spec);
    spec["ttlSecondsAfterFinished"].integer(0);
  } else if (kind == JobKind::JobSet) {
    check_workload_keys(metadata);
    check_job_set(spec);
  } else if (kind == JobKind::Volcano) {
    check_volcano_fields(spec);
    check_volcano_consistency(spec);
  }
  return kind;
}

}  // namespace jobflow::api
