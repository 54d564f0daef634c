// Enters attempts in the record. A job is recorded only once it is known to exist, in the same way after a crash.
#pragma once

#include <string>
#include <vector>

#include "model/flow.hpp"
#include "model/record.hpp"
#include "plan/observe/spec_lookup.hpp"

namespace jobflow::plan {

void record_new_jobs(model::Record& record, const model::Flow& flow, std::vector<const model::Job*> unrecorded);

// Records a first attempt that Volcano's controller made, with today's definition and edges.
model::StepRecord& record_adopted(model::Record& record, SpecLookup& spec, const std::string& step, std::string job);

}  // namespace jobflow::plan
