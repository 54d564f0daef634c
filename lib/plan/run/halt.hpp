// The failure and success policies: what halts a flow, and what that does to its steps.
#pragma once

#include "plan/pass.hpp"
#include "plan/run/readiness.hpp"

namespace jobflow::plan {

// Failure, Success or None.
model::Skip find_halt(const Pass& pass);
// Handlers run through a halt, and so does what an edit has asked for since.
bool outlasts_halt(const Pass& pass, model::StepIndex step);

// Why a step without a live job will not run, or None.
model::Skip skip_cause(const Pass& pass, model::StepIndex step, const Readiness& readiness, model::Skip halt);
void skip(Pass& pass, model::StepIndex step, const Readiness& readiness, model::Skip cause);

bool halt_cancels(const Pass& pass, model::StepIndex step, model::Skip halt);
void cancel(Pass& pass, model::StepIndex step, model::Skip halt);

}  // namespace jobflow::plan
