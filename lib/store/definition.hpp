// A step's definition, hashed. This is a stored format: a change to it would rerun users' steps.
#pragma once

#include <string>
#include <string_view>

#include "model/spec.hpp"

namespace jobflow::store {

// A letter and 12 characters of digest for each part that the step has, in this order: `t` for a template that is not
// named like the step, `j` for an inline job, `p` for a patch. So a step with none of them has an empty definition.
// The defaults of the stock CRD count as not written, and an empty patch as none.
std::string hash_definition(const model::Step& step);

// The patch less the values that Volcano's stock CRD injects. Empty unless it looks as if that CRD had.
std::optional<std::string> without_injected_defaults(const std::string& patch);

}  // namespace jobflow::store
