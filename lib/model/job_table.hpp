// The jobs of one flow, by node and by name. It remembers which nodes' jobs have changed.
#pragma once

#include <map>
#include <ranges>

#include "model/job.hpp"

namespace jobflow::model {

// A job stays where it is until it is erased or replaced.
class JobTable {
 public:
  JobTable() = default;
  JobTable(JobTable&&) = default;
  JobTable& operator=(JobTable&&) = default;

  bool empty() const { return by_node_.empty(); }
  auto all() const { return std::views::values(by_node_); }
  // In the order in which they were added.
  auto of(NodeId node) const {
    const auto [first, last] = by_node_.equal_range(node);
    return std::views::values(std::ranges::subrange(first, last));
  }
  const Job* find(JobKind kind, std::string_view name) const;

  const Job& add(Job job);
  const Job& replace(const Job& known, Job job);
  void erase(const Job& job);
  // Its node, kind and name must stay as they are.
  Job& change(const Job& job);

  void mark_all_changed();
  // Each once.
  std::vector<NodeId> take_changed();

 private:
  using ByNode = std::multimap<NodeId, Job>;
  using ByName = std::multimap<std::size_t, ByNode::iterator>;

  ByName::iterator locate(const Job& job);
  void note_change(NodeId node);

  ByNode by_node_;
  ByName by_name_;  // by its hash
  std::vector<NodeId> changed_;
};

}  // namespace jobflow::model
