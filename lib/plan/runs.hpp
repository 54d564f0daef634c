// Runs, and the order among them that the record shows.
#pragma once

#include <span>
#include <vector>

#include "api/record.hpp"

namespace jobflow::plan {

// The step's present run or skip, or else the run that it will have next.
api::RunRef present_run(const api::Record& record, api::StepIndex step);

// What a run or skip came after, or null if the record does not hold it.
const std::vector<api::RunRef>* predecessors(const api::Record& record, api::RunRef run);

// Makes the step one that has not started, and cancels its job if that is live.
void supersede_run(api::Record& record, api::StepRecord& step);

// Adds to a run's `after` each of these targets' present runs that it follows through other steps, so that the order
// outlasts those steps and is searched for only once.
void link_ancestors(api::Record& record, api::StepIndex step, std::span<const api::StepIndex> targets);
bool directly_follows(const api::Record& record, api::StepIndex step, api::StepIndex target);

}  // namespace jobflow::plan
