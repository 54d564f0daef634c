// A Volcano job spec as a batch/v1 one, for clusters without Volcano.
#pragma once

#include <string>

#include "json/json.hpp"

namespace jobflow::jobs {

// Fills the empty `batch` and returns the name of the one task. What only steers Volcano's scheduler is dropped: its
// name, the queue, minAvailable and runningEstimate. Throws CannotConvert, naming the field, for whatever else has no
// equivalent.
std::string convert_to_batch(const json::Value& volcano, json::Editor batch);

}  // namespace jobflow::jobs
