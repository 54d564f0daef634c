// Renders what `get` adds from the pods themselves. If the user may not read them, the text says so and nothing throws.
#pragma once

#include <string>

#include "cli/cluster/cluster.hpp"
#include "cli/render/terminal/style.hpp"
#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

// Each pod of the live steps, with the containers that still run.
std::string report_live_pods(Cluster& cluster, const FlowView& flow, const Style& style, bool all);
// The last lines that the failed containers of the first few failed steps wrote. Where the pods are
// gone, these come from history.
std::string report_failed_logs(Cluster& cluster, const FlowView& flow, const Style& style);

}  // namespace jobflow::cli
