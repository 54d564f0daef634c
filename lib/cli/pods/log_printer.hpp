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
  std::string step;            // a step or an item; empty: all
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
  // Optional. Prints what was saved of the jobs that have none of these pods, and returns whether there was any.
  std::function<bool(const std::vector<Pod>&)> print_saved;
};

struct NoPods : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `look` says which jobs to show, and under `--follow` is called again each second. Returns false if some log could not
// be read. Throws NoPods if there is no pod, and std::runtime_error if no container has started.
bool print_logs(Cluster& cluster, const std::function<LogSource()>& look, const LogsOptions& options,
                const Console& console);

}  // namespace jobflow::cli
