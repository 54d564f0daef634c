// Which nodes a record holds.
#include <algorithm>

#include "model/record/record.hpp"

namespace jobflow::model {

const NodeRecord& Record::insert(NodeRecord node) {
  const NodeId id = node.id;
  if (trial_ != nullptr) trial_->added_.push_back(id);
  nodes_[id] = {.node = std::move(node), .on_trial = trial_ != nullptr};
  return change(id);
}

const NodeRecord& Record::add(std::string name, Attempt attempts_used) {
  const NodeId id = node_id(name);
  return insert({.id = id, .group = id, .name = std::move(name), .attempt = attempts_used});
}

const NodeRecord& Record::add_item(NodeId step, ItemKey item, Attempt attempts_used) {
  return insert({.id = item_id(step, item), .group = step, .unlisted = true, .attempt = attempts_used});
}

void Record::set_listed(NodeId item, bool listed) {
  change_attempt(item).unlisted = !listed;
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
          .unlisted = node.unlisted,
          .attempt = node.attempt,
          .retry_failed = node.retry_failed,
          .job = node.job,
          .past = node.past,
          .rerun = node.rerun};
}

void Record::forget(NodeId id) {
  change_flow().attempt_floor = std::max(flow_.attempt_floor, touch(id).node.attempt);
  nodes_.erase(id);
}

}  // namespace jobflow::model
