// Condenses a flow of any size by the states of its steps.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/render/terminal/table.hpp"
#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

// Every state that occurs gets some of the bar, so one failure among thousands of steps shows.
Cell progress_bar(const FlowView& flow);

// Draws the same bar for the items of a step, which must have some.
Cell items_bar(const model::ItemCounts& items);

struct Excerpt {
  std::vector<std::size_t> shown;  // positions in FlowView::steps, in order
  std::string rest;                // "480 succeeded, 470 waiting"
};

// Chooses up to `rows` steps that show where the flow is now: the last ones that have succeeded, and the first ones in
// each other state.
Excerpt choose_steps(const FlowView& flow, std::size_t rows);

}  // namespace jobflow::cli
