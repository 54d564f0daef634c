// Converts the spec of a Volcano Job to that of a batch/v1 Job, so that templates run on clusters without Volcano.
#pragma once

#include <string>

#include "json/json.hpp"

namespace jobflow::jobs {

// The facts that a batch/v1 spec has no field for. They go in the job's annotations.
struct Conversion {
  std::string task;             // the name of the one task
  std::string dropped_plugins;  // "svc, ssh"
};

// Fills the empty `batch`. What only steers Volcano's scheduler is dropped: its name, the queue, minAvailable and
// runningEstimate. Throws CannotConvert, naming the field, for whatever else has no equivalent.
Conversion convert_to_batch(const json::Value& volcano, json::Editor batch);

}  // namespace jobflow::jobs
