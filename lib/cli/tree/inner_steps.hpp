// Reads a flow's child flows, so that their steps can be shown as one tree.
#pragma once

#include <cstddef>

#include "cli/cluster/cluster.hpp"
#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

inline constexpr std::size_t usual_most_children = 50;
inline constexpr std::size_t most_children = 2000;

// Fills StepView::inner at every level, for the steps and for the items that a status lists. It reads at most `most`
// children, and first those that have not succeeded.
void read_inner_steps(Cluster& cluster, FlowView& flow, std::size_t most);

}  // namespace jobflow::cli
