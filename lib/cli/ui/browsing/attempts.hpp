// Answers the page's request for the panel of one step or item, which takes its jobs, pods and Events.
#pragma once

#include "cli/past/log_url.hpp"
#include "cli/ui/browsing/browse.hpp"

namespace jobflow::cli::ui {

// Returns JSON with the attempts and their pods, the log to open first, the locks and the Events.
std::string describe_step(Cluster& cluster, Browser& browser, const Call& call, const LogUrl& links);

}  // namespace jobflow::cli::ui
