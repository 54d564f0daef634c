// The retry policy, and the rules of the failure policy.
#pragma once

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Turns each failed attempt among these nodes into a retry, a failure or a success. The record must have the spec's
// steps.
void apply_failure_policy(Pass& pass, std::span<const model::NodeId> nodes);
// Does the same for every node of the flow.
void apply_failure_policy(Pass& pass);

// Call this when a step has newly failed. Unless the policy is Continue, the halt then also stops reopened nodes.
void stop_reopened_nodes(Pass& pass);

}  // namespace jobflow::plan
