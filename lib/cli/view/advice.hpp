// What to do about a flow that waits or has failed.
#pragma once

#include <string>
#include <vector>

#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

struct Advice {
  std::string subject;  // "train and 2 more", or empty for the flow
  std::string action;
};

// What needs attention, or else what runs.
std::string headline(const FlowView& flow);

// Empty if the step needs nothing.
std::string advise_on(const FlowView& flow, const StepView& step);
// One for each cause. Empty if the flow needs nothing.
std::vector<Advice> advise(const FlowView& flow);

}  // namespace jobflow::cli
