// Which nodes the record holds.
#pragma once

#include "plan/pass.hpp"

namespace jobflow::plan {

// Gives the record the spec's steps, and reports those that came and went.
void align_steps(Pass& pass, std::vector<Change>& changes);

// Drops the runs that no job and no other run's ancestry needs.
void prune(Pass& pass);

}  // namespace jobflow::plan
