// Asks the server whether it would take the jobs of a flow's steps, long before the operator gets to them.
#pragma once

#include <vector>

#include "cli/cluster/cluster.hpp"
#include "cli/input/patch_warnings.hpp"
#include "model/flow.hpp"

namespace jobflow::cli {

struct JobTrials {
  Problems refusals;  // these steps would be Blocked
  Problems warnings;
};

// Creates the jobs of `steps` as dry runs, each distinct one once, and warns if there are more than `most`. `flow` is
// `manifest` as it would be stored.
JobTrials try_jobs(Cluster& cluster, const Manifest& manifest, const model::Flow& flow,
                   const std::vector<model::StepIndex>& steps, const FindTemplate& find_template, std::size_t most);

}  // namespace jobflow::cli
