// Checks the labels and annotations by which Kueue admits a job.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// Checks that the queue label of a flow or a job is a valid name for a LocalQueue.
void check_queue_name(const Field& metadata);
// Checks the keys that give a batch/v1 Job or a JobSet a prebuilt Workload or a time limit.
void check_workload_keys(const Field& metadata);
// Checks the annotations that let a batch/v1 Job start with fewer pods against the counts in its spec.
void check_partial_admission(const Field& metadata, const Field& spec);

}  // namespace jobflow::validate
