// What `plan` works out before it prints it. The web view shows the same.
#pragma once

#include "cli/preview/dry_run.hpp"
#include "cli/render/terminal/console.hpp"
#include "cli/view/plan_view.hpp"

namespace jobflow::cli {

// Plans one flow, whose write has already been tried as a dry run. The jobs of at most `most_trials` steps are
// tried, and those of the steps that the edit affects come first.
PlanView plan_dry_run(const Manifest& manifest, const DryRun& run, std::size_t most_trials, const ClusterOptions& where,
                      const Console& console);

}  // namespace jobflow::cli
