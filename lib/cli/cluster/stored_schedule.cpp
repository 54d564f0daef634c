#include "cli/cluster/stored_schedule.hpp"

#include <fmt/core.h>

namespace jobflow::cli {

std::string_view schedule_named_by(std::string_view argument) {
  for (const std::string_view kind : {"cronjobflow.flow.volcano.sh/", "cronjobflows/", "cronjobflow/", "cjf/"}) {
    if (argument.starts_with(kind)) return argument.substr(kind.size());
  }
  return {};
}

schedule::Instant present_second(Cluster& cluster) {
  return std::chrono::floor<std::chrono::seconds>(cluster.loop().wall_time());
}

schedule::CronFlow get_schedule(Cluster& cluster, std::string_view name) {
  const json::Document object = cluster.get(cron_job_flows.object(cluster.ns(), name));
  schedule::CronFlow found = schedule::read_cron_flow(object, {}, present_second(cluster));
  if (found.errors.empty()) return found;
  throw std::runtime_error(
      fmt::format("cronjobflow \"{}\" is invalid: {}", name, model::to_string(found.errors.front())));
}

}  // namespace jobflow::cli
