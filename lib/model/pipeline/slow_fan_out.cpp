#include "model/pipeline/slow_fan_out.hpp"

#include <fmt/core.h>

namespace jobflow::model {

// At its default limits, the Job controller makes seven writes for each Job, and twenty a second.
std::optional<std::string> slow_fan_out_warning(std::size_t jobs) {
  constexpr std::size_t jobs_a_minute = 180;
  constexpr std::size_t many_jobs = 1000;
  if (jobs < many_jobs) return std::nullopt;
  const std::size_t minutes = jobs / jobs_a_minute;
  return fmt::format(
      "{} Jobs take {} or more, since Kubernetes' Job controller sustains about 3 a second by default; a step that is "
      "one container is faster with runAs: Pod",
      jobs, minutes < 120 ? fmt::format("{} minutes", minutes) : fmt::format("{} hours", minutes / 60));
}

}  // namespace jobflow::model
