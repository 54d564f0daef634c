// Keeps the record in memory in step with the one that the server holds.
#pragma once

#include "controller/flow_state.hpp"

namespace jobflow::controller {

// For each newer version of a flow. Loads a record that is ahead of ours, and has one that is behind written again.
void follow_stored_record(FlowState& state, const json::Value& object, const std::string& writer);

// The last write of the record has landed.
void acknowledge(Saving& saving, const std::string& writer);

}  // namespace jobflow::controller
