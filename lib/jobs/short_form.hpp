// Applies the short form of a flow and its step (`pod`, `container`, `env`, `script` and the like) to a job's pods.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"
#include "values/filled_step.hpp"

namespace jobflow::jobs {

// Applies the flow's `pod`, `env` and workspace, and then the step's `pod`, `container` and `env`. The later ones win.
void apply_before_patch(json::Editor pod_template, const model::Flow& flow, const values::FilledStep& filled);
// Gives the `env` and the workspace to containers that were added since, and sets what no patch may override. Only a
// pod that `gives_result` gets the script and $JOBFLOW_OUTPUTS.
void apply_after_patch(json::Editor pod_template, const model::Flow& flow, const model::Step& step,
                       const values::FilledStep& filled, bool gives_result);
// Adds the flow's labels and annotations, and then the step's, to the metadata of a job or a pod.
void apply_metadata(json::Editor metadata, const model::Flow& flow, const model::Step& step);

}  // namespace jobflow::jobs
