// Says what state one node is in, and why.
#pragma once

#include "model/status.hpp"
#include "plan/run/scheduler.hpp"

namespace jobflow::plan {

class Describer {
 public:
  // `scheduler` is null while the spec is not followed, because it is invalid or an edit was refused.
  Describer(const Pass& pass, const Scheduler* scheduler);

  // `position` says which of a backlog's items is meant.
  model::StepStatus describe(const model::NodeRecord& node, Position position = 0) const;

 private:
  model::Note why_waiting(const Node& node, Position position) const;
  model::Note why_item_stopped(const Node& item) const;

  const Pass& pass_;
  const Scheduler* scheduler_;
  std::set<const Node*> with_slot_;
};

model::Note with_rerun_cause(model::Note note, const model::NodeRecord& node);

}  // namespace jobflow::plan
