// Puts a plan into the words of the status.
#pragma once

#include <span>

#include "plan/planner.hpp"

namespace jobflow::plan {

std::vector<api::StepStatus> describe_steps(const api::Flow& flow, const api::Record& record, const Plan& plan);

// A condition whose truth has not changed keeps its time from `before`.
std::vector<api::Condition> describe_conditions(const api::Flow& flow, const api::Record& record, const Plan& plan,
                                                std::span<const api::Condition> before, api::Time now);

}  // namespace jobflow::plan
