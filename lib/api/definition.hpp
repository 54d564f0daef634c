// A step's definition, hashed. This is a stored format: a change to it would rerun users' steps.
#pragma once

#include <string>
#include <string_view>

#include "json/json.hpp"

namespace jobflow::api {

// A letter and 12 characters of digest for each part that the step has, in this order: `t` for a template that is not
// named like the step, `j` for an inline job, `p` for a patch. So a step with none of them has an empty definition.
// `step` is an item of spec.flows. The defaults of the stock CRD count as not written, and an empty patch as none.
std::string hash_definition(const json::Value& step);

// Removes from a patch.jobSpec each field that has the value which Volcano's stock CRD would inject there.
void strip_stock_defaults(json::Value& job_spec);

}  // namespace jobflow::api
