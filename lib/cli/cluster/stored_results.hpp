// Finds the StepResults that a plan would reuse.
#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/cluster/namespace_templates.hpp"
#include "cli/render/terminal/console.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

// The result points to all four. It gives up with a warning if results cannot be read, or after many lookups.
plan::FindResult result_finder(Cluster& cluster, const model::Flow& flow, const NamespaceTemplates& templates,
                               const Console& console);

}  // namespace jobflow::cli
