// Converts Volcano's lifecycle policies and maxRetry to a batch/v1 Job's podFailurePolicy and backoff limit.
#pragma once

#include "json/json.hpp"

namespace jobflow::jobs {

// Carries over the policies of a job and of its only task, once `batch` has its successPolicy. Throws CannotConvert for
// one that has no equivalent.
void convert_policies(const json::Value& volcano, const json::Value& task, json::Editor batch);

}  // namespace jobflow::jobs
