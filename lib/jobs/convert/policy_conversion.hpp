// Volcano's lifecycle policies as a batch/v1 podFailurePolicy.
#pragma once

#include "json/json.hpp"

namespace jobflow::jobs {

// Carries over the policies of a job and of its only task. Throws CannotConvert for one that has no equivalent.
void convert_policies(const json::Value& volcano, const json::Value& task, json::Editor batch);

}  // namespace jobflow::jobs
