// Applies an edit to the record, or refuses it whole.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

struct EditOutcome {
  std::vector<Change> changes;  // steps that are not named here stay as they are
  // Not empty if the edit is not applied: `updatePolicy: Reject` forbids it, or its record would not fit. `changes`
  // then says what it would have done.
  model::Errors refusals;
  bool rejected = false;         // the refusals come from `updatePolicy: Reject`
  std::shared_ptr<Nodes> nodes;  // the nodes of an applied edit, if the Scheduler can reuse them
};

// The spec must be valid. Unless the edit is refused, the record afterwards has the spec's steps.
EditOutcome replan(Pass& pass);

// Looks for stale runs without an edit, as is needed after a job was recorded late, a template changed or a list became
// known. The record must have the items of these lists.
std::vector<Change> recheck(Pass& pass, Lists lists);

}  // namespace jobflow::plan
