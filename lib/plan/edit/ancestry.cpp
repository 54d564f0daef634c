#include "plan/edit/ancestry.hpp"

#include <algorithm>
#include <bitset>
#include <map>
#include <utility>

namespace jobflow::plan {
namespace {

// The runs that some others descend from, numbered so that each comes after its predecessors.
class RunGraph {
 public:
  RunGraph(const model::Record& record, bool through_skips) : record_(record), through_skips_(through_skips) {}

  // Adds the run with all its ancestors, and returns its number.
  std::size_t add(model::RunRef root) {
    std::vector<std::pair<std::size_t, std::size_t>> path;  // a run's number, and how many predecessors are done
    const auto enter = [&](model::RunRef run) {
      const auto [entry, is_new] = numbers_.emplace(run, runs_.size());
      if (is_new) {
        runs_.push_back({through_skips_ || run.run != model::skipped ? record_.predecessors(run) : nullptr});
        path.emplace_back(entry->second, 0);
      }
      return entry->second;
    };
    const std::size_t number = enter(root);
    while (!path.empty()) {
      const auto [run, done] = path.back();
      if (runs_[run].after == nullptr || done == runs_[run].after->size()) {
        order_.push_back(run);
        path.pop_back();
      } else {
        ++path.back().second;
        const std::size_t predecessor = enter((*runs_[run].after)[done]);
        runs_[run].predecessors.push_back(predecessor);
      }
    }
    return number;
  }

  // One walk answers for this many runs at once.
  using Batch = std::bitset<1024>;

  // For each run, by its number, which of `sought` it is or descends from.
  std::vector<Batch> descent_from(std::span<const model::RunRef> sought) const {
    std::vector<Batch> descent(runs_.size());
    for (std::size_t bit = 0; bit < sought.size(); ++bit) {
      if (const auto found = numbers_.find(sought[bit]); found != numbers_.end()) descent[found->second].set(bit);
    }
    // A skip has no number of its own, so a later skip of the same node can close a loop. That takes more walks.
    for (bool grew = true; std::exchange(grew, false);) {
      for (const std::size_t run : order_) {
        const Batch before = descent[run];
        for (const std::size_t predecessor : runs_[run].predecessors) descent[run] |= descent[predecessor];
        grew = grew || descent[run] != before;
      }
    }
    return descent;
  }

 private:
  struct Run {
    const model::RunRefs* after;
    std::vector<std::size_t> predecessors;
  };

  const model::Record& record_;
  const bool through_skips_;
  std::map<model::RunRef, std::size_t> numbers_;
  std::vector<Run> runs_;
  std::vector<std::size_t> order_;
};

struct Asker {
  model::NodeId node;
  std::size_t run;  // in the RunGraph
};

void link_runs(model::Record& record, const Nodes& nodes, bool outdated) {
  RunGraph graph(record, !outdated);
  std::map<model::RunRef, std::vector<Asker>> askers;  // by the run that they may descend from
  // Items mostly came after the same runs, so one of them can stand for the next.
  const model::NodeRecord* stand_in = nullptr;
  for (NodeIndex index = 0; index < nodes.size(); ++index) {
    const model::NodeRecord& node = *nodes[index].record;
    if (!node.has_run() || node.run.outdated != outdated) continue;
    for (const GroupIndex group : nodes.group_of(index).targets) {
      const model::NodeRecord& target = *nodes.head_of(group).record;
      if ((!target.has_run() && !target.stopped()) || directly_follows(node, target)) continue;
      if (stand_in == nullptr || !stand_in->is_item() || !node.is_item() || stand_in->after != node.after)
        stand_in = &node;
      askers[target.current_run()].push_back({node.id, graph.add(stand_in->current_run())});
    }
  }

  const model::RunRefs sought(std::views::keys(askers).begin(), std::views::keys(askers).end());
  std::map<model::NodeId, model::RunRefs> found;
  for (std::span<const model::RunRef> rest = sought; !rest.empty();) {
    const auto batch = rest.first(std::min(rest.size(), RunGraph::Batch().size()));
    rest = rest.subspan(batch.size());
    const std::vector<RunGraph::Batch> descent = graph.descent_from(batch);
    for (std::size_t bit = 0; bit < batch.size(); ++bit) {
      for (const Asker& asker : askers[batch[bit]]) {
        if (descent[asker.run][bit]) found[asker.node].push_back(batch[bit]);
      }
    }
  }
  for (const auto& [node, runs] : found) record.add_predecessors(node, runs);
}

}  // namespace

bool directly_follows(const model::NodeRecord& node, const model::NodeRecord& target) {
  const auto follows = [&](model::RunRef run) { return std::ranges::binary_search(node.after, run); };
  // An adopted run may follow a target that had yet to start, and a later skip of that target does not make it stale.
  return follows(target.current_run()) || (!target.has_run() && follows({target.id, target.attempt + 1}));
}

model::RunRef run_as_twin(const model::NodeRecord& twin) {
  return {model::twin_in(twin.group), twin.current_run().run};
}

// An outdated run may have outlived a skip that it followed, and a later skip of that node says nothing of it.
void link_ancestors(model::Record& record, const Nodes& nodes) {
  link_runs(record, nodes, false);
  link_runs(record, nodes, true);
}

}  // namespace jobflow::plan
