// The nodes of a record, by id and in the order in which they were added.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <list>

#include "model/record/node_record.hpp"

namespace jobflow::model {

// Counts the changes to a record in memory, to tell which of them have been stored.
using Revision = std::uint64_t;

// A walk over 100,000 items takes several times as long if it jumps about in memory. So entries are kept in the order
// in which they were added, which for items is the order in which the planner visits them.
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

  std::size_t size() const { return entries_.size(); }
  const std::list<Entry>& entries() const { return entries_; }
  std::list<Entry>& entries() { return entries_; }

  Entry* find(NodeId id) const;
  Entry& at(NodeId id) const { return *by_id_.at(id); }
  // Adds the entry, or overwrites the one with the same id where that stands.
  Entry& put(Entry entry);
  void erase(NodeId id);

 private:
  std::list<Entry> entries_;
  boost::unordered_flat_map<NodeId, std::list<Entry>::iterator> by_id_;
};

}  // namespace jobflow::model
