// The units of work that a spec asks for. The planner runs nodes, and knows a step as a group of them.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <limits>
#include <map>
#include <ranges>
#include <span>

#include "plan/expand/lists.hpp"

namespace jobflow::plan {

// An item's position in its step's list. The backlog sorts after every item, and the step's own node after that.
using Position = std::uint32_t;
inline constexpr Position head_position = std::numeric_limits<Position>::max();
inline constexpr Position backlog_position = head_position - 1;

// How many items leave a backlog at a time. The status lists as many, so each item of a small step has its own state.
inline constexpr std::int32_t items_opened_at_once = 100;

struct Group;

// A step's own node, which is called its *head*; or one of its items; or its backlog.
struct Node {
  const model::NodeRecord& record;
  const Group& group;
  Position position = head_position;
  std::uint32_t index = 0;  // numbers the nodes from 0, as an index into tables with an entry for each

  const model::Step& step() const;
  bool is_item() const { return position != head_position; }
  bool is_backlog() const { return position == backlog_position; }
  // Whether it is a head that has no job, since its items do the work.
  bool stands_for_items() const;
  // Empty for a head or a backlog.
  model::Item item() const;
  // "train", or "train[rate=0.1]".
  std::string name() const;

  // The node of another step that this one goes by: its twin, if it has one there, or else that step's head.
  const Node& counterpart(const Group& other) const;
  // Its counterpart in the step that `forEach.of` names, or null.
  const Node* twin() const;
};

// The nodes of one step. Edges join groups, so a step that waits for another has one edge however many items they have.
struct Group {
  const model::Step* step = nullptr;
  model::StepIndex index = 0;  // the step's position in the spec
  std::uint32_t rank = 0;      // its position in an order that has targets first, and `finally` steps last
  const Node* head = nullptr;
  std::vector<const Node*> item_nodes;  // sorted by position; the backlog is last, while it has items

  std::span<const Group* const> targets;  // leaves out `of`, if each item waits only for its twin
  std::span<const Group* const> dependents;
  std::vector<const Group*> sources;  // the steps that its references name, in the order of their names
  // The step that `forEach.of` names, whose items this one shares.
  const Group* of = nullptr;
  std::vector<const Group*> twins;         // the steps whose `of` is this group
  std::vector<const Group*> list_readers;  // the steps whose lists come from its outputs

  List list;
  bool fans_out = false;
  bool has_sources = false;     // the steps that its list comes from have ended
  bool handler = false;         // it waits `when: Failed` or `Finished`, or follows such a step
  bool success_target = false;  // it counts toward the successPolicy
  // Another step, its *client*, starts while this one runs, so this one may keep running until the client is done.
  bool server = false;
  // A server may not end until this step has run, so it may exceed `parallelism` if only servers hold the slots.
  bool needed_by_client = false;

  // `$(steps.STEP.results)`, kept once all items have ended, since thousands of nodes may ask for it.
  mutable std::optional<std::string> results;

  const model::NodeRecord& record() const { return head->record; }
  // How many items its list has.
  Position size() const { return list.items ? static_cast<Position>(list.items->size()) : 0; }
  auto items() const {
    return std::views::transform(item_nodes, [this](const Node* const& node) -> const Node& {
      const std::size_t ahead = &node - item_nodes.data() + model::nodes_fetched_ahead;
      if (ahead < item_nodes.size()) item_nodes[ahead]->record.prefetch();
      return *node;
    });
  }
  // The name of the item at that position, such as "train[rate=0.1]".
  std::string name_at(Position position) const { return model::item_name(step->name, (*list.items)[position]); }
  // Null if no items are left in the backlog.
  const Node* backlog() const;
  // The item's own node, or null.
  const Node* find_item(Position position) const;
  // The item's own node, or else the backlog.
  const Node& item_at(Position position) const;
};

// All nodes and groups of a flow. It points into the flow and the record, and is valid until the next edit, or until a
// list becomes known or unknown.
class Nodes {
 public:
  // The flow must be valid, and the record must have its steps and the items of these lists.
  Nodes(const model::Flow& flow, const model::Record& record, Lists lists);
  Nodes(const Nodes&) = delete;
  Nodes& operator=(const Nodes&) = delete;

  std::size_t size() const { return nodes_.size(); }
  // Null unless the spec asks for that node.
  const Node* find(model::NodeId id) const;
  // In the order of the spec.
  std::span<const Group> groups() const { return groups_; }
  // The groups by rank, so each comes after its targets.
  const std::vector<const Group*>& ordered() const { return ordered_; }

  // Whether these nodes are still valid after the first phase, which may have reset a step that a list comes from.
  bool have_same_lists(const model::Record& record) const;

  // Takes the next few items out of the group's backlog, and their twins in later steps too. Returns the nodes that
  // this has made or changed.
  std::vector<const Node*> open_items(model::Record& record, const Group& group);

 private:
  const Node& add(const model::NodeRecord& record, Group& group, Position position);
  void link_edges(const model::Flow& flow);
  void add_items(const model::Record& record);
  void open_item(model::Record& record, Group& group, Position position, std::vector<const Node*>& changed);

  std::deque<Node> nodes_;
  std::vector<Group> groups_;
  std::vector<const Group*> ordered_;
  std::vector<const Group*> edges_;  // all targets and dependents, which saves thousands of allocations
  boost::unordered_flat_map<model::NodeId, const Node*> by_id_;
  mutable std::size_t last_item_ = 0;  // the index of the item that find() gave last
  std::map<model::StepIndex, Position> opened_up_to_;
};

inline const model::Step& Node::step() const {
  return *group.step;
}

inline bool Node::stands_for_items() const {
  return !is_item() && group.fans_out;
}

}  // namespace jobflow::plan
