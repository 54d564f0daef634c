// Enters attempts in the record. A job is recorded only once it is known to exist, in the same way after a crash.
#pragma once

#include <string>
#include <vector>

#include "api/flow.hpp"
#include "api/record.hpp"
#include "plan/spec_lookup.hpp"

namespace jobflow::plan {

void record_new_jobs(api::Record& record, const api::Flow& flow, std::vector<const api::Job*> unrecorded);

// Records a first attempt that Volcano's controller made, with today's definition and edges.
api::StepRecord& record_adopted(api::Record& record, SpecLookup& spec, const std::string& step, std::string job);

}  // namespace jobflow::plan
