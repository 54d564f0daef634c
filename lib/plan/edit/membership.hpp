// Keeps the steps and items in the record in line with the spec. Each comment names the file with the definition.
#pragma once

#include "plan/expand/lists.hpp"

namespace jobflow::plan {

// steps.cpp: gives the record the spec's steps, and reports in `changes` those that were added or removed.
void align_steps(Pass& pass, std::vector<Change>& changes);

// items.cpp: gives the record the items of these lists. `changes` is null unless this is an edit. Returns whether the
// record changed.
bool align_items(Pass& pass, const Lists& lists, std::vector<Change>* changes);

// prune.cpp: drops the runs and skips that no job and no trace needs.
void prune(Pass& pass);

}  // namespace jobflow::plan
