// Which nodes the record holds.
#pragma once

#include "plan/expand/lists.hpp"

namespace jobflow::plan {

// Gives the record the spec's steps, and reports those that came and went.
void align_steps(Pass& pass, std::vector<Change>& changes);

// The same for the items of these lists. Returns whether the record changed. `changes` is null unless this is an edit.
bool align_items(Pass& pass, const Lists& lists, std::vector<Change>* changes);

// Drops the runs that no job and no other run's ancestry needs.
void prune(Pass& pass);

}  // namespace jobflow::plan
