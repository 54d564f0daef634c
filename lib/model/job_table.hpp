// The jobs of one flow, by node and by name. It remembers which nodes' jobs have changed.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <list>
#include <map>
#include <memory>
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
  std::ranges::subrange<std::list<Job>::const_iterator> of(NodeId node) const;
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
  using Place = Jobs::const_iterator;
  struct Neighbours {
    Place first;
    Place last;
  };
  struct Index {
    using ByName = std::multimap<std::size_t, Place>;  // keyed by the hash of the name

    // The job must stand behind the others of its node.
    void add(Place job);
    Place erase(const Job& job);
    ByName::const_iterator locate(const Job& job) const;

    boost::unordered_flat_map<NodeId, Neighbours> by_node;
    ByName by_name;
  };

  Place locate(const Job& job) const;
  void note_change(NodeId node);

  Jobs jobs_;  // the jobs of one node lie side by side
  // Null until there are more than a few jobs, since it takes a kilobyte at the least.
  std::unique_ptr<Index> index_;
  std::vector<NodeId> changed_;
};

}  // namespace jobflow::model
