// Which steps the record holds, and in what order.
#pragma once

#include <vector>

#include "plan/pass.hpp"

namespace jobflow::plan {

// Puts the spec's steps first, in its order, and reports those that came and went.
void align(Pass& pass, std::vector<Change>& changes);

// Drops the runs that no job and no other run's ancestry needs.
void prune(Pass& pass);

}  // namespace jobflow::plan
