// Answers the page's request for the timeline, which shows when each attempt of a flow waited and ran.
#pragma once

#include "cli/cluster/stored_flow.hpp"

namespace jobflow::cli::ui {

// A row for each step that has times, with a lane for each attempt, or for the failed and slowest of its items.
std::string describe_timeline(Cluster& cluster, const StoredFlow& stored);

}  // namespace jobflow::cli::ui
