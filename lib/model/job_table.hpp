// The jobs of one flow, by node and by name. It remembers which nodes' jobs have changed.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <list>
#include <map>
#include <ranges>

#include "model/job.hpp"

namespace jobflow::model {

// A reference to a job stays valid until that job is erased or replaced.
class JobTable {
 public:
  JobTable() = default;
  JobTable(JobTable&&) = default;
  JobTable& operator=(JobTable&&) = default;

  bool empty() const { return jobs_.empty(); }
  const std::list<Job>& all() const { return jobs_; }
  // The node's jobs, in the order in which they were added.
  auto of(NodeId node) const {
    const auto found = by_node_.find(node);
    if (found == by_node_.end()) return std::ranges::subrange(jobs_.end(), jobs_.end());
    return std::ranges::subrange<Jobs::const_iterator>(found->second.first, std::next(found->second.last));
  }
  const Job* find(const JobKind& kind, std::string_view name) const;

  const Job& add(Job job);
  const Job& replace(const Job& known, Job job);
  void erase(const Job& job);
  // Marks the job as changed and returns it for editing. The caller must not change its node, kind or name.
  Job& change(const Job& job);

  void mark_all_changed();
  // Returns each node whose jobs have changed since the last call, once.
  std::vector<NodeId> take_changed();

 private:
  using Jobs = std::list<Job>;
  using ByName = std::multimap<std::size_t, Jobs::iterator>;
  struct Neighbours {
    Jobs::iterator first;
    Jobs::iterator last;
  };

  ByName::iterator locate(const Job& job);
  void note_change(NodeId node);

  Jobs jobs_;  // the jobs of one node lie side by side
  boost::unordered_flat_map<NodeId, Neighbours> by_node_;
  ByName by_name_;  // keyed by the hash of the name
  std::vector<NodeId> changed_;
};

}  // namespace jobflow::model
