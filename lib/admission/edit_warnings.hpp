#pragma once

#include <vector>

#include "admission/warnings.hpp"
#include "plan/edit/change.hpp"

namespace jobflow::admission {

// Says what an edit will do: first what it costs, step by step and why, and then what it adds.
void warn_of_changes(const std::vector<plan::Change>& changes, Warnings& warnings);

}  // namespace jobflow::admission
