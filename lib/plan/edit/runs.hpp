// Runs, and the order among them that the record shows.
#pragma once

#include <span>
#include <vector>

#include "model/record.hpp"

namespace jobflow::plan {

// The step's present run or skip, or else the run that it will have next.
model::RunRef present_run(const model::Record& record, model::StepIndex step);

// What a run or skip came after, or null if the record does not hold it.
const std::vector<model::RunRef>* predecessors(const model::Record& record, model::RunRef run);

// Makes the step one that has not started, and cancels its job if that is live.
void supersede_run(model::Record& record, model::StepRecord& step);

// Adds to a run's `after` each of these targets' present runs that it follows through other steps, so that the order
// outlasts those steps and is searched for only once.
void link_ancestors(model::Record& record, model::StepIndex step, std::span<const model::StepIndex> targets);
bool directly_follows(const model::Record& record, model::StepIndex step, model::StepIndex target);

}  // namespace jobflow::plan
