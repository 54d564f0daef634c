// Prints the logs of one job's containers.
#pragma once

#include "api/job.hpp"
#include "cli/commands.hpp"

namespace jobflow::cli {

// False if some log could not be read. Throws if the job has none.
bool print_job_logs(Cluster& cluster, api::Job job, const LogsOptions& options, const Console& console);

}  // namespace jobflow::cli
