// An inline batch/v1 Job. Its pods are left to the API server, whose refusal blocks the step.
#pragma once

#include <cstdint>
#include <optional>

#include "api/field.hpp"

namespace jobflow::api {

// How many pods a batch/v1 Job has.
struct PodCounts {
  std::int64_t parallelism = 1;
  std::optional<std::int64_t> completions;
  std::optional<bool> indexed;  // empty if completionMode is: a Job then is not indexed, but a JobSet's jobs are
};

PodCounts read_pod_counts(const Field& spec);

// The labels and annotations by which Kueue admits a Job, against its spec.
void check_batch_job(const Field& metadata, const Field& spec);

}  // namespace jobflow::api
