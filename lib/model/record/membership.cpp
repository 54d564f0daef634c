// Which nodes a record holds.
#include <algorithm>

#include "model/record/record.hpp"

namespace jobflow::model {

const NodeRecord& Record::add(std::string name, Attempt attempts_used) {
  const NodeId id = node_id(name);
  nodes_[id].node = {.id = id, .group = id, .name = std::move(name), .attempt = attempts_used};
  return change(id);
}

void Record::set_steps(std::vector<NodeId> steps) {
  for (const NodeId id : steps_) nodes_.at(id).step.reset();
  steps_changed_at_ = ++revision_;
  steps_ = std::move(steps);
  number_steps();
}

void Record::keep_past_runs(NodeId id, const std::function<bool(Attempt)>& needed) {
  if (std::ranges::all_of((*this)[id].past, needed, &PastRun::number)) return;
  std::erase_if(change(id).past, [&](const PastRun& run) { return !needed(run.number); });
}

void Record::forget_run(NodeId id) {
  NodeRecord& node = change(id);
  node = {.id = id,
          .group = node.group,
          .name = node.name,
          .attempt = node.attempt,
          .past = node.past,
          .rerun = node.rerun};
}

void Record::forget(NodeId id) {
  change_flow().attempt_floor = std::max(flow_.attempt_floor, (*this)[id].attempt);
  nodes_.erase(id);
}

}  // namespace jobflow::model
