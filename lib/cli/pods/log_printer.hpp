// Prints the logs of the containers of some jobs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/commands/commands.hpp"
#include "cli/pods/step_pods.hpp"

namespace jobflow::cli {

struct LogSource {
  std::string title;  // "job training-prepare"
  std::vector<StepJob> jobs;
  bool several = false;  // more containers may come, so each line names its own
  bool ended = false;    // no more will start
};

// Under `--follow`, `look` is asked again each second. False if some log could not be read. Throws if there is none.
bool print_logs(Cluster& cluster, const std::function<LogSource()>& look, const LogsOptions& options,
                const Console& console);

}  // namespace jobflow::cli
