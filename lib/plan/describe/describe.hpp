// Describes the steps, items and conditions of a flow for its status, after a pass.
#pragma once

#include "model/status.hpp"
#include "plan/run/scheduler.hpp"

namespace jobflow::plan {

// `scheduler` is null while the spec is not followed, because it is invalid or an edit was refused.
std::vector<model::StepStatus> describe_steps(const Pass& pass, const Scheduler* scheduler);
std::vector<model::ItemStatus> describe_items(const Pass& pass, const Scheduler& scheduler, model::StepIndex step);

std::vector<model::Condition> describe_conditions(const Pass& pass, const Plan& plan);

}  // namespace jobflow::plan
