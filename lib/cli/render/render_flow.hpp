// What `get` prints.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cli/render/terminal/style.hpp"
#include "cli/view/flow_view.hpp"
#include "json/json.hpp"

namespace jobflow::cli {

struct FlowLayout {
  Style style;
  model::Time now;
  bool wide = false;
  // Past this many lines in all, the steps that need the least attention are only counted.
  std::optional<std::size_t> most_lines;
};

std::string render_flow(const FlowView& flow, const FlowLayout& layout);
// Shows every item, whatever `most_lines` is.
std::string render_items(const std::vector<StepView>& items, const FlowLayout& layout);
// Lists the artifacts of steps or of items. The text is empty if they have made none.
std::string render_artifacts(const std::vector<StepView>& steps, const FlowLayout& layout);
std::string render_items_json(const std::vector<StepView>& items);
// A line for each step whose state, attempt or cause to wait differs from `before`, for a watch that cannot redraw.
std::string render_transitions(const FlowView& before, const FlowView& after, const FlowLayout& layout);
// Says what the user can do about the flow. The text is empty if the flow needs nothing.
std::string render_advice(const FlowView& flow, const Style& style);
void write_flow_json(json::Editor root, const FlowView& flow);
std::string render_flow_json(const FlowView& flow);
std::string render_flows_json(const std::vector<FlowView>& flows);

}  // namespace jobflow::cli
