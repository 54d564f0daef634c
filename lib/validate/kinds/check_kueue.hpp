// The labels and annotations by which Kueue admits a job.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// Of a flow or any job: the label names a LocalQueue.
void check_queue_name(const Field& metadata);
// Of a batch/v1 Job or a JobSet: its prebuilt Workload and its time limit.
void check_workload_keys(const Field& metadata);
// Of a batch/v1 Job: the annotations that let it start with fewer pods, against the counts in its spec.
void check_partial_admission(const Field& metadata, const Field& spec);

}  // namespace jobflow::validate
