// The attempts of one step or item, which only their jobs, pods and Events tell in full.
#pragma once

#include "cli/history/log_url.hpp"
#include "cli/ui/read/browse.hpp"

namespace jobflow::cli::ui {

// Its attempts with their pods, the log to open first, its locks and its Events.
std::string describe_step(Cluster& cluster, Browser& browser, const Call& call, const LogUrl& links);

}  // namespace jobflow::cli::ui
