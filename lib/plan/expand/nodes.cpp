#include "plan/expand/nodes.hpp"

#include <algorithm>
#include <numeric>

namespace jobflow::plan {
namespace {

void link_fan_out(const model::Record& record, GroupIndex index, std::vector<Group>& groups) {
  Group& group = groups[index];
  const model::ForEach& for_each = *group.step->for_each;
  group.fans_out = fans_out(*group.step, record[record.steps()[index]]);
  group.has_sources = has_sources(record, for_each);
  for (const std::string& source : for_each.sources)
    groups[*record.step_of(model::node_id(source))].list_readers.push_back(index);
  if (for_each.of.empty() || !group.fans_out) return;
  group.of = record.step_of(model::node_id(for_each.of));
  groups[*group.of].twins.push_back(index);
  if (!for_each.waits_for_all) std::erase(group.targets, *group.of);
}

void link_groups(const model::Flow& flow, const model::Record& record, std::vector<Group>& groups) {
  for (GroupIndex index = 0; index < groups.size(); ++index) {
    Group& group = groups[index];
    group.step = &flow.spec.steps[index];
    group.targets = flow.graph.targets[index];
    group.handler = flow.graph.handler[index];
    if (group.step->for_each) link_fan_out(record, index, groups);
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
    group.needed_by_client =
        group.step->overlaps_targets() || std::ranges::any_of(flow.graph.targets[index], is_marked);
  }
  for (const GroupIndex index : std::views::reverse(flow.graph.order)) {
    Group& group = groups[index];
    group.needed_by_client = group.needed_by_client || (group.success_target && !flow.spec.success.targets.empty()) ||
                             std::ranges::any_of(group.dependents, is_marked) ||
                             std::ranges::any_of(group.twins, is_marked);
  }
}

}  // namespace

std::optional<NodeIndex> Nodes::find(model::NodeId id) const {
  const auto found = std::ranges::lower_bound(by_id_, id, {}, [&](NodeIndex index) { return nodes_[index].id; });
  return found != by_id_.end() && nodes_[*found].id == id ? std::optional(*found) : std::nullopt;
}

model::Item Nodes::item(NodeIndex index) const {
  const Group& group = group_of(index);
  return is_item(index) ? (*group.list.items)[index - group.head - 1] : model::Item();
}

std::string Nodes::name(NodeIndex index) const {
  const std::string& step = group_of(index).step->name;
  return is_item(index) ? model::item_name(step, item(index)) : step;
}

NodeIndex Nodes::counterpart(NodeIndex index, GroupIndex other) const {
  const Group& group = group_of(index);
  std::optional<GroupIndex> of = group.of;
  while (of && *of != other) of = groups_[*of].of;
  return groups_[other].head + (of && groups_[other].size() > 0 ? index - group.head : 0);
}

std::optional<NodeIndex> Nodes::twin(NodeIndex index) const {
  const std::optional<GroupIndex> of = group_of(index).of;
  return of ? std::optional(counterpart(index, *of)) : std::nullopt;
}

Nodes expand(const model::Flow& flow, const model::Record& record, Lists lists) {
  Nodes made;
  made.groups_.resize(flow.spec.steps.size());
  link_groups(flow, record, made.groups_);
  mark_what_clients_need(flow, made.groups_);

  made.nodes_.reserve(record.size());
  for (const GroupIndex index : flow.graph.order) {
    Group& group = made.groups_[index];
    const model::NodeId id = model::node_id(group.step->name);
    group.head = made.size();
    group.list = std::move(lists[index]);
    made.nodes_.push_back({id, index, &record[id]});
    for (NodeIndex position = 0; position < group.size(); ++position) {
      const model::NodeId item = model::item_id(id, group.list.items->key(position));
      made.nodes_.push_back({item, index, &record[item]});
    }
  }
  made.by_id_.resize(made.size());
  std::iota(made.by_id_.begin(), made.by_id_.end(), 0);
  std::ranges::sort(made.by_id_, {}, [&](NodeIndex index) { return made.nodes_[index].id; });
  return made;
}

}  // namespace jobflow::plan
