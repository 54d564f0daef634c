// What other files need to know of Volcano's Job. The rest is behind `volcano_job` in kind.hpp.
#pragma once

#include <cstddef>
#include <string>

#include "json/json.hpp"

namespace jobflow::jobs {

// Returns the task's name, or the default that Volcano's webhook gives to a task without one.
std::string volcano_task_name(const json::Value& task, std::size_t position);

}  // namespace jobflow::jobs
