#include "model/record/record.hpp"

#include <algorithm>
#include <utility>

namespace jobflow::model {

Record::Record(FlowRecord flow, std::vector<NodeRecord> nodes, std::vector<NodeId> steps)
    : flow_(std::move(flow)), steps_(std::move(steps)) {
  for (NodeRecord& node : nodes) {
    any_reopened_ = any_reopened_ || node.reopened;
    nodes_[node.id].node = std::move(node);
  }
  number_steps();
}

const NodeRecord* Record::find(NodeId id) const {
  const auto found = nodes_.find(id);
  return found == nodes_.end() ? nullptr : &found->second.node;
}

std::optional<StepIndex> Record::step_of(NodeId id) const {
  const auto found = nodes_.find(id);
  return found == nodes_.end() ? std::nullopt : found->second.step;
}

void Record::number_steps() {
  for (StepIndex step = 0; step < steps_.size(); ++step) nodes_.at(steps_[step]).step = step;
}

const RunRefs* Record::predecessors(RunRef run) const {
  const NodeRecord* node = find(run.node);
  if (node == nullptr) return nullptr;
  if (run.run == node->run.number) return &node->after;
  const auto past = std::ranges::find(node->past, run.run, &PastRun::number);
  return past == node->past.end() ? nullptr : &past->after;
}

void Record::mark_all_unstored() {
  steps_changed_at_ = ++revision_;
  for (const NodeId id : std::views::keys(nodes_)) change_attempt(id);
}

std::vector<NodeId> Record::take_changed() {
  std::erase_if(changed_, [&](NodeId id) { return !nodes_.contains(id); });
  for (const NodeId id : changed_) nodes_.at(id).listed_as_changed = false;
  return std::exchange(changed_, {});
}

FlowRecord& Record::change_flow() {
  ++revision_;
  return flow_;
}

NodeRecord& Record::change(NodeId id) {
  Entry& entry = nodes_.at(id);
  ++revision_;
  if (!std::exchange(entry.listed_as_changed, true)) changed_.push_back(id);
  return entry.node;
}

NodeRecord& Record::change_attempt(NodeId id) {
  NodeRecord& node = change(id);
  nodes_.at(id).must_store = revision_;
  return node;
}

}  // namespace jobflow::model
