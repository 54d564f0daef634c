// Answers that change a flow, or preview a change.
#pragma once

#include "cli/ui/browse.hpp"

namespace jobflow::cli::ui {

// Replaces the flow's spec with the one in the call's text, unless the call is a dry run. Either holds only while the
// flow has the call's uid and generation.
std::string edit_flow(Cluster& cluster, const Call& call);

// Runs one of the plugin's commands, and gives what it printed.
std::string act(const ClusterOptions& where, Browser& browser, const Call& call);

}  // namespace jobflow::cli::ui
