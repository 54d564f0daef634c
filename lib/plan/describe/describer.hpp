// Says what state one node is in, and why.
#pragma once

#include "model/status.hpp"
#include "plan/run/schedule.hpp"

namespace jobflow::plan {

class Describer {
 public:
  // There is no schedule while the spec is not followed.
  Describer(const Pass& pass, const Schedule* schedule);

  model::StepStatus describe(const model::NodeRecord& node) const;

 private:
  NodeIndex index_of(const model::NodeRecord& node) const;
  model::Note why_waiting(const model::NodeRecord& node) const;

  const Pass& pass_;
  const Schedule* schedule_;
  std::set<NodeIndex> with_slot_;
};

model::Note with_rerun_cause(model::Note note, const model::NodeRecord& node);

}  // namespace jobflow::plan
