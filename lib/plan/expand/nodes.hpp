// The units of work that a spec asks for. The planner runs nodes, and knows steps only as groups of them.
#pragma once

#include <ranges>
#include <span>

#include "plan/expand/lists.hpp"

namespace jobflow::plan {

// A position in Nodes, where every node comes after those that it waits for. A step's items follow it, in the order
// of their list. It lasts only until the next edit, or until another list is known.
using NodeIndex = std::uint32_t;
// Groups are numbered as the spec's steps are.
using GroupIndex = model::StepIndex;

struct Node {
  model::NodeId id = 0;
  GroupIndex group = 0;
  const model::NodeRecord* record = nullptr;
};

// Edges join groups, so a step that waits for another has one edge however many nodes either has.
struct Group {
  const model::Step* step = nullptr;
  NodeIndex head = 0;               // the node whose run and state stand for the whole group
  std::vector<GroupIndex> targets;  // less `of`, where each item waits only for its twin
  std::vector<GroupIndex> dependents;
  bool fans_out = false;
  bool has_sources = false;  // of its list
  List list;
  std::optional<GroupIndex> of;
  std::vector<GroupIndex> twins;         // whose `of` it is
  std::vector<GroupIndex> list_readers;  // whose lists come from its outputs
  bool handler = false;                  // waits `when: Failed` or `Finished`, or follows such a step
  bool success_target = false;           // of the successPolicy
  bool server = false;            // another step starts while it runs, so it may run until that one's work is done
  bool needed_by_client = false;  // the flow may need it before a server can end

  NodeIndex size() const { return list.items ? static_cast<NodeIndex>(list.items->size()) : 0; }
  auto items() const { return std::views::iota(head + 1, head + 1 + size()); }
};

// Points into the flow and the record that it was made from.
class Nodes {
 public:
  NodeIndex size() const { return static_cast<NodeIndex>(nodes_.size()); }
  const Node& operator[](NodeIndex index) const { return nodes_[index]; }
  std::optional<NodeIndex> find(model::NodeId id) const;

  std::span<const Group> groups() const { return groups_; }
  const Group& group_of(NodeIndex index) const { return groups_[nodes_[index].group]; }
  const Node& head_of(GroupIndex group) const { return nodes_[groups_[group].head]; }
  const model::Definition& definition(NodeIndex index) const { return group_of(index).step->definition; }

  bool is_item(NodeIndex index) const { return group_of(index).head != index; }
  // Whether it has no job, and stands for its items.
  bool is_fanned_out(NodeIndex index) const { return !is_item(index) && group_of(index).fans_out; }
  model::Item item(NodeIndex index) const;
  // "train", or "train[rate=0.1]".
  std::string name(NodeIndex index) const;
  // What stands for another step to this node: its twin, if it has one there, or else the step's head.
  NodeIndex counterpart(NodeIndex index, GroupIndex other) const;
  // Its counterpart in the step that its `of` names.
  std::optional<NodeIndex> twin(NodeIndex index) const;

 private:
  friend Nodes expand(const model::Flow& flow, const model::Record& record, Lists lists);

  std::vector<Node> nodes_;
  std::vector<Group> groups_;
  std::vector<NodeIndex> by_id_;
};

// The flow must be valid, and the record must have its steps and their items.
Nodes expand(const model::Flow& flow, const model::Record& record, Lists lists);

}  // namespace jobflow::plan
