// Advises the user on a flow that waits or has failed.
#pragma once

#include <string>
#include <vector>

#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

struct Advice {
  std::string subject;  // "train and 2 more", or empty for the flow
  std::string action;
};

// Returns one line that says what needs attention, or else which steps run.
std::string headline(const FlowView& flow);

// Empty if the step needs nothing.
std::string advise_on(const FlowView& flow, const StepView& step);
// Returns one piece of advice for each cause, and none if the flow needs nothing.
std::vector<Advice> advise(const FlowView& flow);

}  // namespace jobflow::cli
