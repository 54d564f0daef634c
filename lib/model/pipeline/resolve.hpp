// Gives references their values, from a flow's spec and record.
#pragma once

#include <string>

#include "model/flow.hpp"
#include "model/job_table.hpp"
#include "model/pipeline/reference.hpp"
#include "model/record/record.hpp"

namespace jobflow::model {

// Resolves parameters and facts of the flow such as $(flow.name). References to steps stay as text.
Resolve flow_values(const Flow& flow);
// Like flow_values(), but gives a stand-in that fits nearly anywhere for each value that is not known yet. This lets a
// job be checked before it can run.
Resolve trial_values(const Flow& flow);
// Also gives the values of the step's first item, if its list is known.
Resolve trial_values(const Flow& flow, const Step& step);
// Resolves references for a step that starts now. plan::start_values() adds those to items and to `results`.
Resolve start_values(const Flow& flow, const Record& record, const JobTable& jobs, Outcome outcome);
// The node's state, or one of its outputs or artifacts. Throws MissingOutput for an absent output that has no default.
std::string_view value_of(const NodeRecord& node, const JobTable& jobs, const Reference& reference);

// Returns a short digest of each parameter's name and value. The record stores this text, so its form must not change.
std::string digest_params(const TextMap& params);
// The sorted names of the parameters whose values differ from those in `digests`, a text from digest_params().
std::vector<std::string> changed_params(const TextMap& params, std::string_view digests);

}  // namespace jobflow::model
