// Takes over a flow that has no record.
#pragma once

#include "model/flow.hpp"
#include "model/job_table.hpp"
#include "model/status.hpp"

namespace jobflow::plan {

// Builds the flow's first record from its existing jobs, and from any status that Volcano's controller has written.
model::Record adopt(const model::Flow& flow, const model::VolcanoStatus& status, const model::JobTable& jobs);

}  // namespace jobflow::plan
