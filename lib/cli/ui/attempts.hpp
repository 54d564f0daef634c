// Answers about attempts, which only their jobs, pods and Events tell in full.
#pragma once

#include "cli/ui/browse.hpp"

namespace jobflow::cli::ui {

// Of one step or item: its state, its attempts with their pods, and their Events.
std::string describe_step(Cluster& cluster, Browser& browser, const Call& call);
// When each attempt of the flow was created, began to run, and ended.
std::string describe_timeline(Cluster& cluster, const StoredFlow& stored);

}  // namespace jobflow::cli::ui
