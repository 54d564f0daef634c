// Finds the runs that are stale and the skips that no longer hold, in one walk with targets first.
#pragma once

#include "plan/expand/lists.hpp"

namespace jobflow::plan {

struct Swept {
  std::vector<Change> changes;
  std::vector<Change> withheld;  // reruns that the policy left undone, less those already outdated
  std::vector<model::NodeId> rerun;
};

// The record must have the spec's steps and these items. A second sweep under the same spec changes nothing.
Swept sweep(Pass& pass, Lists lists);

}  // namespace jobflow::plan
