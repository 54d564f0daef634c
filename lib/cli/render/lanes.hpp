// Draws a flow's edges beside its steps, as `git log --graph` does, but with one line for each step:
//
//   ✔─╮  prepare
//   ● │  train-small
//   ├─●  train-large
//   ○    evaluate
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cli/render/terminal/table.hpp"
#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

// Returns a cell for each step, all of one width. Returns nothing if the graph has no edges, is invalid or needs too
// many lanes.
std::optional<std::vector<Cell>> draw_lanes(const FlowView& flow, std::size_t most_lanes);

}  // namespace jobflow::cli
