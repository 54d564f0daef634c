// Running totals over the nodes, so that questions about a step's targets or the whole flow need no walk of the graph.
#pragma once

#include <array>
#include <set>

#include "plan/judge/targets.hpp"

namespace jobflow::plan {

class Counters {
 public:
  struct Totals {
    std::int32_t failed = 0;  // failed steps, not counting `finally` steps
    std::int32_t failed_finally = 0;
    std::int32_t interrupted = 0;        // steps that `stop` or the flow's timeout has skipped or cancelled
    std::int32_t succeeded_targets = 0;  // targets of the successPolicy that have succeeded
    std::int32_t unneeded_targets = 0;   // targets of the successPolicy that their own condition has skipped
    std::int32_t unfinished = 0;
    std::int32_t unfinished_spared = 0;  // unfinished nodes for which is_spared_by_policy() holds
    std::int32_t unfinished_handlers = 0;
    std::int32_t unfinished_finally = 0;
    std::int32_t occupied = 0;  // nodes whose pods may be running, including removed nodes
    std::int32_t occupied_finally = 0;
    std::int32_t running_servers = 0;

    bool only_finally_unfinished() const { return unfinished == unfinished_finally; }
    bool finally_may_start() const { return only_finally_unfinished() && occupied == occupied_finally; }
  };

  // Counts of the item nodes of one step. A backlog counts as one node.
  struct Items {
    std::int32_t unfinished = 0;
    std::int32_t unstarted = 0;  // unfinished, and without a run
    std::int32_t with_run = 0;
    std::int32_t begun = 0;  // have been Running, or have ended by themselves
    std::int32_t failed = 0;
    std::int32_t cancelled = 0;
    std::int32_t outdated = 0;
    std::int32_t occupied = 0;              // their pods may be running; includes removed items
    std::array<std::int32_t, 5> stopped{};  // by SkipCause
    std::set<Position> blocked;
  };

  Counters(const Pass& pass, const Nodes& nodes);

  // Call this for each node whose record, jobs or launch have changed, and for a head after its items. Returns whether
  // its Standing has changed, which is all that the nodes waiting for it can see.
  bool recount(const Pass& pass, const Node& node);
  // Like recount(), for a node that has been removed from the spec.
  void recount_removed(const Pass& pass, const model::NodeRecord& node);

  const Totals& totals() const { return totals_; }
  const Items& items(const Group& group) const;
  // Whether the step's targets let it start. The answer ignores the step's probe.
  Verdict::State targets_of(const Group& group) const;

  // Both leave out `finally` steps. The digest changes whenever a step's run or skip does. last_decision() is the
  // highest Record::decided_at() of any node, and is kept only in a flow with `finally` steps.
  std::uint64_t digest_of_runs() const { return digest_of_runs_; }
  model::Revision last_decision() const { return last_decision_; }

 private:
  // What one node adds to the totals.
  struct Share {
    bool counts = false;
    Standing standing;
    bool occupied = false;
    bool spared = false;
    bool blocked = false;
    bool cancelled = false;
    bool outdated = false;
    bool has_run = false;
    model::RunNumber run = 0;
  };
  struct TargetCounts {
    std::int32_t holding = 0;
    std::int32_t lost = 0;
  };

  Share share_of(const Pass& pass, const Node& node) const;
  void count_in_totals(const Node& node, int sign);
  void count_item(const Node& node, int sign);
  void count_for_dependents(const Node& head, int sign);

  const bool has_finally_steps_;
  std::vector<Share> shares_;          // by node
  std::vector<TargetCounts> targets_;  // by step
  std::map<model::StepIndex, Items> items_;
  std::set<model::NodeId> removed_but_occupied_;
  Totals totals_;
  std::uint64_t digest_of_runs_ = 0;
  model::Revision last_decision_ = 0;
};

// Whether a halt by the failure or success policy lets the node run: it is a handler, or an edit has reopened it.
inline bool is_spared_by_policy(const Node& node) {
  return node.group.handler || node.record.reopened;
}

}  // namespace jobflow::plan
