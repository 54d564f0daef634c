// Warns of what an edit will do: first which steps it cancels or reruns and why, and then which it adds.
#pragma once

#include <vector>

#include "admission/warnings.hpp"
#include "model/spec.hpp"
#include "plan/pass/change.hpp"

namespace jobflow::admission {

// Says what an edit will do: first what it costs, step by step and why, and then what it adds.
void warn_of_changes(const std::vector<plan::Change>& changes, const model::FlowSpec& spec, Warnings& warnings);

}  // namespace jobflow::admission
