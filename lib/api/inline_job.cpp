#include "api/inline_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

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
  job["metadata"].object();
  json::Document merged;
  if (patch.IsObject()) {
    merged.CopyFrom(job["spec"].object().value(), merged.GetAllocator());
    json::merge(merged, patch, merged.GetAllocator());
  }
  const Field spec = patch.IsObject() ? job["spec"].with(merged) : job["spec"];
  spec.required().object();
  return inline_job_kind(job.value());
}

}  // namespace jobflow::api
