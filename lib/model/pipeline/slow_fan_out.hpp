// Tells users when Kubernetes' Job controller will set the pace of a fan-out.
#pragma once

#include <optional>
#include <string>

namespace jobflow::model {

// Returns a warning with the time that so many batch/v1 Jobs take, or nothing if they are few.
std::optional<std::string> slow_fan_out_warning(std::size_t jobs);

}  // namespace jobflow::model
