// The units of work that a spec asks for. The planner runs nodes, and knows steps only as groups of them.
#pragma once

#include <span>

#include "model/flow.hpp"
#include "model/record/record.hpp"

namespace jobflow::plan {

// A position in Nodes, where every node comes after those that it waits for. It lasts only until the next edit.
using NodeIndex = std::uint32_t;
// Groups are numbered as the spec's steps are.
using GroupIndex = model::StepIndex;

struct Node {
  model::NodeId id = 0;
  GroupIndex group = 0;
  const model::Definition* definition = nullptr;
  const model::NodeRecord* record = nullptr;
};

// Edges join groups, so a step that waits for another has one edge however many nodes either has.
struct Group {
  const model::Step* step = nullptr;
  NodeIndex head = 0;  // the node whose run and state stand for the whole group
  std::span<const GroupIndex> targets;
  std::vector<GroupIndex> dependents;
  bool handler = false;           // waits `when: Failed` or `Finished`, or follows such a step
  bool success_target = false;    // of the successPolicy
  bool server = false;            // another step starts while it runs, so it may run until that one's work is done
  bool needed_by_client = false;  // the flow may need it before a server can end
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

 private:
  friend Nodes expand(const model::Flow& flow, const model::Record& record);

  std::vector<Node> nodes_;
  std::vector<Group> groups_;
  std::vector<NodeIndex> by_id_;
};

// The flow must be valid, and the record must have its steps.
Nodes expand(const model::Flow& flow, const model::Record& record);

}  // namespace jobflow::plan
