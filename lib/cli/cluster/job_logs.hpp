// Prints the logs of one job's containers.
#pragma once

#include "cli/commands/commands.hpp"
#include "model/job.hpp"

namespace jobflow::cli {

// False if some log could not be read. Throws if the job has none.
bool print_job_logs(Cluster& cluster, model::Job job, const LogsOptions& options, const Console& console);

}  // namespace jobflow::cli
