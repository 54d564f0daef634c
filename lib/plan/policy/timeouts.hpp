// The time limits of attempts, and of the flow.
#pragma once

#include <optional>

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

// When the node's live job reaches its `timeout` or `pendingTimeout`. Returns nothing while neither applies.
std::optional<model::Time> deadline_of(const Pass& pass, const model::NodeRecord& node, const model::Step& step);
void time_out(Pass& pass, const model::NodeRecord& node, const model::Step& step);

// How an attempt fails whose bare pod has been refused for its whole `pendingTimeout`, as that of a Job would.
model::Failure timeout_of_refused_pod(const model::Step& step, const model::Note& refusal);

// Returns whether the flow has just timed out. The phase must be up to date, since reopening resets the clock.
bool time_out_flow(Pass& pass, const Counters::Totals& totals);
// Lets a flow that has timed out go on, with a new clock.
void lift_flow_timeout(Pass& pass);

}  // namespace jobflow::plan
