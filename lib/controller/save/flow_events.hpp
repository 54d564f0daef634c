// The Events of a flow: one for each re-plan, failure and block.
#pragma once

#include "controller/flow_state.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

// These add to the Events that wait for the next write of the status.
void note_replan(FlowState& state, std::string summary);
void note_failures(FlowState& state, const plan::Plan& plan);
// Compares with the conditions as last encoded.
void note_conditions(FlowState& state, const std::vector<model::Condition>& conditions);

// Sends an Event, and logs it.
void announce(kube::EventRecorder& recorder, const FlowState& state, const kube::Event& event);

}  // namespace jobflow::controller
