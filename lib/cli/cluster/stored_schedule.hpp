// Fetches the CronJobFlow that a command's argument names.
#pragma once

#include "cli/cluster/cluster.hpp"
#include "schedule/cron_flow.hpp"

namespace jobflow::cli {

// The name in an argument such as cronjobflow/etl. Empty for any other.
std::string_view schedule_named_by(std::string_view argument);

schedule::Instant present_second(Cluster& cluster);

// Throws if there is no such schedule, or it is invalid.
schedule::CronFlow get_schedule(Cluster& cluster, std::string_view name);

}  // namespace jobflow::cli
