// The metrics that are particular to JobFlows. None has a label for each flow.
#pragma once

#include "controller/flow_state.hpp"
#include "plan/edit/edit.hpp"

namespace jobflow::controller::flow_metrics {

// Creates every series, so that each is there before it first counts.
void declare();
// No phase takes the flow out of the count.
void count_as(FlowState& state, std::optional<model::Phase> phase);
void count_replan();
void count_reruns(const std::vector<plan::Change>& changes);
void count_start(Duration delay);

}  // namespace jobflow::controller::flow_metrics
