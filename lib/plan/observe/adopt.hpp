// Takes over a flow that has no record.
#pragma once

#include "model/flow.hpp"
#include "model/job_table.hpp"
#include "model/status.hpp"

namespace jobflow::plan {

// Its first record, which holds what Volcano's controller has done, if anything.
model::Record adopt(const model::Flow& flow, const model::VolcanoStatus& status, const model::JobTable& jobs);

}  // namespace jobflow::plan
