// Prints the logs of the containers of some jobs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/pods/step_pods.hpp"
#include "cli/render/terminal/console.hpp"

namespace jobflow::cli {

struct LogsOptions {
  std::string name;
  std::string step;            // or item. Empty: all.
  std::string container;       // empty: all
  model::Attempt attempt = 0;  // 0: the latest
  std::int64_t tail = -1;      // negative: all lines
  bool follow = false;
  bool timestamps = false;
};

struct LogSource {
  std::string title;  // "job training-prepare"
  std::vector<StepJob> jobs;
  bool several = false;  // more containers may come, so each line names its own
  bool ended = false;    // no more will start
};

struct NoPods : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Under `--follow`, `look` is asked again each second. False if some log could not be read. Throws if there is none,
// and then NoPods if there is not even a pod.
bool print_logs(Cluster& cluster, const std::function<LogSource()>& look, const LogsOptions& options,
                const Console& console);

}  // namespace jobflow::cli
