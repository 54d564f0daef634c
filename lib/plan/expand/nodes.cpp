#include "plan/expand/nodes.hpp"

#include <algorithm>

namespace jobflow::plan {
namespace {

Group& group_named(const model::Record& record, std::vector<Group>& groups, std::string_view name) {
  return groups[*record.step_of(model::node_id(name))];
}

void link_fan_out(const model::Record& record, std::vector<Group>& groups, Group& group) {
  const model::ForEach& for_each = *group.step->for_each;
  group.fans_out = fans_out(*group.step, group.record());
  group.has_sources = has_sources(record, for_each);
  for (const std::string& source : for_each.sources) group_named(record, groups, source).list_readers.push_back(&group);
  if (for_each.of.empty() || !group.fans_out) return;

  Group& of = group_named(record, groups, for_each.of);
  group.of = &of;
  of.twins.push_back(&group);
}

void link_groups(const model::Flow& flow, const model::Record& record, std::vector<Group>& groups) {
  for (Group& group : groups) {
    group.handler = flow.graph.handler[group.index];
    for (const std::string& name : group.step->short_form->referenced_steps)
      group.sources.push_back(&group_named(record, groups, name));
    if (group.step->for_each) link_fan_out(record, groups, group);
  }
  for (const model::StepIndex target : flow.graph.success_targets) groups[target].success_target = true;
}

// A server's clients are the steps that overlap it, their descendants, and those that a successPolicy names.
void mark_what_clients_need(const model::Flow& flow, std::vector<Group>& groups) {
  if (std::ranges::none_of(groups, &Group::server)) return;
  const auto is_marked = [&](model::StepIndex index) { return groups[index].needed_by_client; };
  for (const model::StepIndex index : flow.graph.order) {
    groups[index].needed_by_client =
        groups[index].step->overlaps_targets() || std::ranges::any_of(flow.graph.targets[index], is_marked);
  }
  for (const model::StepIndex index : std::views::reverse(flow.graph.order)) {
    Group& group = groups[index];
    group.needed_by_client = group.needed_by_client || (group.success_target && !flow.spec.success.targets.empty()) ||
                             std::ranges::any_of(group.dependents, &Group::needed_by_client) ||
                             std::ranges::any_of(group.twins, &Group::needed_by_client);
  }
}

}  // namespace

model::Item Node::item() const {
  return position < group.size() ? (*group.list.items)[position] : model::Item();
}

std::string Node::name() const {
  return position < group.size() ? group.name_at(position) : step().name;
}

const Node& Node::counterpart(const Group& other) const {
  const Group* of = is_item() ? group.of : nullptr;
  while (of != nullptr && of != &other) of = of->of;
  return of != nullptr && other.size() > 0 ? other.item_at(position) : *other.head;
}

const Node* Node::twin() const {
  return group.of != nullptr ? &counterpart(*group.of) : nullptr;
}

const Node* Group::backlog() const {
  return !item_nodes.empty() && item_nodes.back()->is_backlog() ? item_nodes.back() : nullptr;
}

const Node* Group::find_item(Position position) const {
  // Items mostly leave the backlog in their order, and then stand at their positions.
  if (position < item_nodes.size() && item_nodes[position]->position == position) return item_nodes[position];
  const auto found = std::ranges::lower_bound(item_nodes, position, {}, &Node::position);
  return found != item_nodes.end() && (*found)->position == position ? *found : nullptr;
}

const Node& Group::item_at(Position position) const {
  const Node* own = find_item(position);
  return own != nullptr ? *own : *item_nodes.back();
}

Nodes::Nodes(const model::Flow& flow, const model::Record& record, Lists lists) : groups_(flow.spec.steps.size()) {
  by_id_.reserve(record.size());
  ordered_.reserve(groups_.size());
  for (const model::StepIndex index : flow.graph.order) {
    Group& group = groups_[index];
    group.step = &flow.spec.steps[index];
    group.index = index;
    group.rank = static_cast<std::uint32_t>(ordered_.size());
    group.list = std::move(lists[index]);
    group.head = &add(record[record.steps()[index]], group, head_position);
    ordered_.push_back(&group);
  }
  link_groups(flow, record, groups_);
  link_edges(flow);
  mark_what_clients_need(flow, groups_);
  if (record.size() > groups_.size()) add_items(record);
}

void Nodes::link_edges(const model::Flow& flow) {
  std::size_t edges = 0;
  for (const auto& targets : flow.graph.targets) edges += targets.size();
  edges_.resize(2 * edges);
  auto next = edges_.begin();
  std::vector<std::size_t> dependents(groups_.size());
  for (Group& group : groups_) {
    const auto first = next;
    for (const model::StepIndex target : flow.graph.targets[group.index]) {
      if (&groups_[target] == group.of && !group.step->for_each->waits_for_all) continue;
      *next++ = &groups_[target];
      ++dependents[target];
      if (group.step->overlaps_targets()) groups_[target].server = true;
    }
    group.targets = {first, next};
  }

  std::vector<decltype(next)> places(groups_.size());
  for (Group& group : groups_) {
    places[group.index] = next;
    group.dependents = {next, dependents[group.index]};
    next += std::ssize(group.dependents);
  }
  for (const Group& group : groups_) {
    for (const Group* target : group.targets) *places[target->index]++ = &group;
  }
}

bool Nodes::have_same_lists(const model::Record& record) const {
  return std::ranges::all_of(groups_, [&](const Group& group) {
    const model::ForEach* for_each = group.step->for_each.get();
    return for_each == nullptr || (group.fans_out == fans_out(*group.step, group.record()) &&
                                   group.has_sources == has_sources(record, *for_each));
  });
}

const Node& Nodes::add(const model::NodeRecord& record, Group& group, Position position) {
  const Node& node = nodes_.emplace_back(Node{record, group, position, static_cast<std::uint32_t>(nodes_.size())});
  by_id_.emplace(record.id, &node);
  if (!node.is_item()) return node;
  std::vector<const Node*>& items = group.item_nodes;
  const bool is_last = items.empty() || items.back()->position < position;
  items.insert(is_last ? items.end() : std::ranges::lower_bound(items, position, {}, &Node::position), &node);
  return node;
}

void Nodes::add_items(const model::Record& record) {
  for (Group& group : groups_) {
    const model::NodeRecord* backlog = record.backlog_of(group.record().id);
    Position left = group.size() == 0 ? 0 : group.size() - (backlog != nullptr ? backlog->backlog_size : 0);
    for (Position position = 0; left > 0; ++position) {
      const model::NodeRecord* item = record.find(model::item_id(group.record().id, group.list.items->key(position)));
      if (item == nullptr) continue;
      add(*item, group, position);
      --left;
    }
    if (backlog != nullptr && group.size() > 0) add(*backlog, group, backlog_position);
  }
}

const Node* Nodes::find(model::NodeId id) const {
  // A change of many items names them in their order, and the index is too large for the processor's cache.
  for (std::size_t index = last_item_; index < std::min(last_item_ + 2, nodes_.size()); ++index) {
    if (nodes_[index].record.id == id) return &nodes_[last_item_ = index];
  }
  const auto found = by_id_.find(id);
  if (found == by_id_.end()) return nullptr;
  if (found->second->is_item()) last_item_ = found->second->index;
  return found->second;
}

std::vector<const Node*> Nodes::open_items(model::Record& record, const Group& group) {
  std::vector<const Node*> changed;
  Position& position = opened_up_to_[group.index];
  for (std::int32_t opened = 0; opened < items_opened_at_once && group.backlog() != nullptr; ++position) {
    if (group.find_item(position) != nullptr) continue;
    open_item(record, groups_[group.index], position, changed);
    ++opened;
  }
  return changed;
}

// A twin gets its node as soon as this item does. So all that is left in a backlog has its twins in a backlog too.
void Nodes::open_item(model::Record& record, Group& group, Position position, std::vector<const Node*>& changed) {
  if (group.find_item(position) != nullptr) return;
  const Node* backlog = group.backlog();
  changed.push_back(&add(record.open_item(group.record().id, group.list.items->key(position)), group, position));
  if (backlog->record.backlog_size == 0) {
    group.item_nodes.pop_back();
    changed.push_back(backlog);
  }
  for (const Group* twins : group.twins) open_item(record, groups_[twins->index], position, changed);
}

}  // namespace jobflow::plan
