// Runs a command in a pod, as `kubectl exec` does.
#pragma once

#include "cli/cluster/cluster.hpp"

namespace jobflow::cli {

struct Exec {
  std::string pod;
  std::string container;
  std::vector<std::string> command;
  std::function<void(std::string_view)> take_output;
  std::function<void()> meanwhile;  // is called several times a second
};

// Throws unless the command succeeds. `take_output` and `meanwhile` may throw to give up.
void exec_in_pod(Cluster& cluster, const Exec& exec);

}  // namespace jobflow::cli
