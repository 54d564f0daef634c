// Lays the short form of a flow and its step over the pods of a job.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"
#include "values/filled_step.hpp"

namespace jobflow::jobs {

// Later wins: the flow's `pod`, `env` and workspace, and then the step's `pod`, `container` and `env`.
void apply_before_patch(json::Editor pod_template, const model::Flow& flow, const values::FilledStep& filled);
// For containers that were added on the way, and for what nothing may override. Only a pod that `gives_result` gets
// the script and $JOBFLOW_OUTPUTS.
void apply_after_patch(json::Editor pod_template, const model::Flow& flow, const model::Step& step,
                       const values::FilledStep& filled, bool gives_result);
// The labels and annotations of the flow and then of the step, for a job or a pod.
void apply_metadata(json::Editor metadata, const model::Flow& flow, const model::Step& step);

}  // namespace jobflow::jobs
