// The planner's first phase, which takes away the runs and skips that no longer hold. It never adds one.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

struct Invalidated {
  std::vector<Change> changes;
  std::vector<Change> withheld;  // reruns that the update policy prevented, except of runs already outdated
  std::vector<model::NodeId> rerun;
  bool is_unfinished = false;  // the pass reached max_work, so a recheck has to judge the remaining `if`s
};

Invalidated invalidate(Pass& pass, const Nodes& nodes);

}  // namespace jobflow::plan
