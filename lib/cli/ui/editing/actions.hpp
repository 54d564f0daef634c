// The page's buttons, each of which runs one of the plugin's commands.
#pragma once

#include "cli/ui/call.hpp"

namespace jobflow::cli::ui {

// Previews a `retry` or an `undo`. The reply holds what the page must send back to have exactly this done.
std::string describe_retry(const ClusterOptions& where, const Call& call);
// Acts only while the flow or schedule has the call's uid and generation.
std::string act(const ClusterOptions& where, const Call& call);

}  // namespace jobflow::cli::ui
