// The failure and success policies: what halts a flow, and what that does to its steps.
#pragma once

#include "plan/pass.hpp"
#include "plan/readiness.hpp"

namespace jobflow::plan {

// Failure, Success or None.
api::Skip find_halt(const Pass& pass);
// Handlers run through a halt, and so does what an edit has asked for since.
bool outlasts_halt(const Pass& pass, api::StepIndex step);

// Why a step without a live job will not run, or None.
api::Skip skip_cause(const Pass& pass, api::StepIndex step, const Readiness& readiness, api::Skip halt);
void skip(Pass& pass, api::StepIndex step, const Readiness& readiness, api::Skip cause);

bool halt_cancels(const Pass& pass, api::StepIndex step, api::Skip halt);
void cancel(Pass& pass, api::StepIndex step, api::Skip halt);

}  // namespace jobflow::plan
