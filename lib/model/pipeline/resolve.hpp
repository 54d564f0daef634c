// What references stand for.
#pragma once

#include <string>

#include "model/flow.hpp"
#include "model/job_table.hpp"
#include "model/pipeline/reference.hpp"
#include "model/record/record.hpp"

namespace jobflow::model {

// Parameters and the flow's own facts. References to steps stay as text.
Resolve flow_values(const Flow& flow);
// With a stand-in that fits nearly anywhere for what is not known yet, to check a job before it can run.
Resolve trial_values(const Flow& flow);
// The same with the values of the step's first item, if that is known.
Resolve trial_values(const Flow& flow, const Step& step);
// As they are for a step that starts now, less items and results.
Resolve start_values(const Flow& flow, const Record& record, const JobTable& jobs, Outcome outcome);
// The node's state, or one of its outputs or artifacts. Throws MissingOutput for an absent output that has no default.
std::string_view value_of(const NodeRecord& node, const JobTable& jobs, const Reference& reference);

// A stored format: for each parameter, a short digest of its name and one of its value.
std::string digest_params(const TextMap& params);
// Those that `digests` holds with another value, sorted.
std::vector<std::string> changed_params(const TextMap& params, std::string_view digests);

}  // namespace jobflow::model
