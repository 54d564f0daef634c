// Puts a plan into the words of the status.
#pragma once

#include <span>

#include "plan/planner.hpp"

namespace jobflow::plan {

std::vector<model::StepStatus> describe_steps(const model::Flow& flow, const model::Record& record, const Plan& plan);

// A condition whose truth has not changed keeps its time from `before`.
std::vector<model::Condition> describe_conditions(const model::Flow& flow, const model::Record& record,
                                                  const Plan& plan, std::span<const model::Condition> before,
                                                  model::Time now);

}  // namespace jobflow::plan
