// Finds what the helper has complained of in a pod's status.
#pragma once

#include <optional>

#include "helper/report.hpp"
#include "json/json.hpp"

namespace jobflow::jobs {

// `status` is that of one container. A container that waits to be restarted has the complaint in its last state.
inline std::optional<helper::StepProblem> helper_problem_in(const json::Value& status) {
  const bool waits = json::at(status, "state", "waiting").IsObject();
  const json::Value& end = json::at(status, waits ? "lastState" : "state", "terminated");
  if (json::integer(json::at(end, "exitCode")).value_or(0) == 0) return std::nullopt;
  return helper::problem_in(json::text(json::at(end, "message")));
}

}  // namespace jobflow::jobs
