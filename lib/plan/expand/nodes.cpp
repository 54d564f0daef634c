#include "plan/expand/nodes.hpp"

#include <algorithm>
#include <numeric>

namespace jobflow::plan {
namespace {

void link_groups(const model::Flow& flow, std::vector<Group>& groups) {
  for (GroupIndex index = 0; index < groups.size(); ++index) {
    Group& group = groups[index];
    group.step = &flow.spec.steps[index];
    group.targets = flow.graph.targets[index];
    group.handler = flow.graph.handler[index];
    for (const GroupIndex target : group.targets) {
      groups[target].dependents.push_back(index);
      groups[target].server = groups[target].server || group.step->overlaps_targets();
    }
  }
  for (const GroupIndex target : flow.graph.success_targets) groups[target].success_target = true;
}

// A server's clients are the steps that overlap it, their descendants, and those that a successPolicy names.
void mark_what_clients_need(const model::Flow& flow, std::vector<Group>& groups) {
  const auto is_marked = [&](GroupIndex index) { return groups[index].needed_by_client; };
  for (const GroupIndex index : flow.graph.order) {
    Group& group = groups[index];
    group.needed_by_client = group.step->overlaps_targets() || std::ranges::any_of(group.targets, is_marked);
  }
  for (const GroupIndex index : std::views::reverse(flow.graph.order)) {
    Group& group = groups[index];
    group.needed_by_client = group.needed_by_client || (group.success_target && !flow.spec.success.targets.empty()) ||
                             std::ranges::any_of(group.dependents, is_marked);
  }
}

}  // namespace

std::optional<NodeIndex> Nodes::find(model::NodeId id) const {
  const auto found = std::ranges::lower_bound(by_id_, id, {}, [&](NodeIndex index) { return nodes_[index].id; });
  return found != by_id_.end() && nodes_[*found].id == id ? std::optional(*found) : std::nullopt;
}

Nodes expand(const model::Flow& flow, const model::Record& record) {
  Nodes made;
  made.groups_.resize(flow.spec.steps.size());
  link_groups(flow, made.groups_);
  mark_what_clients_need(flow, made.groups_);

  made.nodes_.reserve(made.groups_.size());
  for (const GroupIndex index : flow.graph.order) {
    Group& group = made.groups_[index];
    const model::NodeId id = model::node_id(group.step->name);
    group.head = made.size();
    made.nodes_.push_back({id, index, &group.step->definition, &record[id]});
  }
  made.by_id_.resize(made.size());
  std::iota(made.by_id_.begin(), made.by_id_.end(), 0);
  std::ranges::sort(made.by_id_, {}, [&](NodeIndex index) { return made.nodes_[index].id; });
  return made;
}

}  // namespace jobflow::plan
