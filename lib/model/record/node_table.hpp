// The nodes of a record, by id and in the order in which they were added.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <memory>
#include <ranges>

#include "model/record/node_record.hpp"

namespace jobflow::model {

// Counts the changes to a record in memory, to tell which of them have been stored.
using Revision = std::uint64_t;

// A walk over 100,000 items takes several times as long if it jumps about in memory. So entries are kept in the order
// in which they were added, which for items is the order in which the planner visits them, and a search tries the item
// that was last found, and the one after it, before the index. Even reading a table is thus not safe from two threads.
class NodeTable {
 public:
  struct Entry {
    NodeRecord node;
    Revision decided_at = 0;
    std::optional<StepIndex> step;
    bool listed_as_changed = false;
    bool on_trial = false;  // the current Record::Trial can already undo changes to this entry
  };

  NodeTable() = default;
  NodeTable(const NodeTable& other) { *this = other; }
  NodeTable(NodeTable&&) noexcept = default;
  NodeTable& operator=(const NodeTable& other);
  NodeTable& operator=(NodeTable&&) noexcept = default;
  ~NodeTable() = default;

  std::size_t size() const { return size_; }
  // No entry may be added during a walk of these.
  auto entries() const {
    return entries_ | std::views::filter([](const auto& entry) { return entry != nullptr; }) |
           std::views::transform([](const auto& entry) -> Entry& { return *entry; });
  }

  Entry* find(NodeId id) const { return is_at(last_item_, id) ? entries_[last_item_].get() : search(id); }
  // Throws std::out_of_range if there is no such node.
  Entry& at(NodeId id) const;
  // Adds the entry, or overwrites the one with the same id where that stands.
  Entry& put(Entry entry);
  void erase(NodeId id);

 private:
  bool is_at(std::size_t place, NodeId id) const {
    return place < entries_.size() && entries_[place] && entries_[place]->node.id == id;
  }
  // An index takes half a kilobyte at the least, so a small table has none.
  bool has_index() const { return entries_.size() > 8; }
  std::optional<std::size_t> place_of(NodeId id) const;
  Entry* search(NodeId id) const;
  void index_all();

  std::vector<std::unique_ptr<Entry>> entries_;  // null where one was erased
  boost::unordered_flat_map<NodeId, std::size_t> places_;
  std::size_t size_ = 0;
  mutable std::size_t last_item_ = 0;
};

}  // namespace jobflow::model
