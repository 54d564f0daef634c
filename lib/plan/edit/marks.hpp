// What a sweep has found of each node so far, and what follows from that for the nodes after it.
#pragma once

#include "plan/judge/counters.hpp"

namespace jobflow::plan {

struct Mark {
  bool redone = false;  // it runs again, or has yet to start and follows a node that does
  bool forced = false;  // and does so under every update policy
  bool unskipped = false;
  bool stale = false;  // but kept
  bool newly_stale = false;
  model::SparseText cause;
};

class Marks {
 public:
  Marks(const Pass& pass, const Nodes& nodes, const Counters& counters)
      : pass_(pass), nodes_(nodes), counters_(counters), marks_(nodes.size()) {}

  Mark& operator[](NodeIndex index) { return marks_[index]; }

  // For a node without a run.
  void follow_redone_targets(NodeIndex index);
  // For one with a run: stale unless that came after valid runs of the targets that it needs.
  Mark broken_ancestry(NodeIndex index) const;

 private:
  const model::NodeRecord& node(NodeIndex index) const { return *nodes_[index].record; }
  auto targets_of(NodeIndex index) const {
    return std::views::transform(nodes_.group_of(index).targets,
                                 [this](GroupIndex target) { return nodes_.groups()[target].head; });
  }
  void add_sources_of_values(NodeIndex index, std::vector<NodeIndex>& needed) const;
  std::string target_cause(NodeIndex target) const;

  const Pass& pass_;
  const Nodes& nodes_;
  const Counters& counters_;
  std::vector<Mark> marks_;
};

}  // namespace jobflow::plan
