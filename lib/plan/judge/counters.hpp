// Running totals over the nodes, so that no question about a join or the whole flow needs a walk.
#pragma once

#include <array>

#include "plan/judge/conditions.hpp"

namespace jobflow::plan {

// What ends a flow early.
struct Halt {
  model::SkipCause policy = model::SkipCause::None;  // or Failure, or Success
  bool interrupted = false;
  bool operator==(const Halt&) const = default;
};

class Counters {
 public:
  struct Totals {
    std::ptrdiff_t failed = 0;  // but for `finally` steps
    std::ptrdiff_t failed_finally = 0;
    std::ptrdiff_t interrupted = 0;
    std::ptrdiff_t succeeded_targets = 0;  // of the successPolicy
    std::ptrdiff_t unneeded_targets = 0;   // of those too, skipped by their own condition
    std::ptrdiff_t unfinished = 0;
    std::ptrdiff_t unfinished_spared = 0;  // by a halt
    std::ptrdiff_t unfinished_handlers = 0;
    std::ptrdiff_t unfinished_finally = 0;
    std::ptrdiff_t occupied_finally = 0;
    std::ptrdiff_t occupied = 0;  // removed nodes too
    std::ptrdiff_t running_servers = 0;

    bool only_finally_unfinished() const { return unfinished == unfinished_finally; }
    bool finally_may_start() const { return only_finally_unfinished() && occupied == occupied_finally; }
  };

  // Of one step's items.
  struct Items {
    std::int32_t unfinished = 0;
    std::int32_t unstarted = 0;  // of those, without a run
    std::int32_t with_run = 0;
    std::int32_t begun = 0;  // have been Running, or have ended by themselves
    std::int32_t failed = 0;
    std::int32_t cancelled = 0;
    std::int32_t outdated = 0;
    std::int32_t occupied = 0;  // removed ones too
    std::int32_t blocked = 0;
    std::array<std::int32_t, 5> stopped{};  // by SkipCause

    bool operator==(const Items&) const = default;
  };

  Counters(const Pass& pass, const Nodes& nodes);

  // To be called for each node whose record, jobs or launch have changed. Returns whether its dependents can tell.
  // A step that fans out is to be recounted after its items.
  bool recount(const Pass& pass, NodeIndex index);
  void recount_removed(const Pass& pass, const model::NodeRecord& node);

  const Totals& totals() const { return totals_; }
  const Items& items(GroupIndex group) const;
  // The first of the step's items that is blocked, if any is.
  std::optional<NodeIndex> blocked_item(const Group& group) const;
  // Whether the node's `dependsOn` and `if` hold, and an item's twin has succeeded.
  Verdict condition(const Pass& pass, NodeIndex index) const;
  Halt halt(const Pass& pass) const;
  // Stopped or TimedOut, if that is how the flow ends.
  std::optional<model::Outcome> interruption(const Pass& pass) const;
  // Once only `finally` steps are left.
  model::Outcome outcome(const Pass& pass) const;
  // Changes whenever the run or skip of a node does, but for `finally` steps.
  std::uint64_t digest_of_runs() const { return digest_of_runs_; }

 private:
  // What one node adds to the totals.
  struct Share {
    Standing standing;
    bool occupied = false;
    bool spared = false;
    bool blocked = false;
    bool cancelled = false;
    bool outdated = false;
    bool has_run = false;
    model::Attempt run = 0;
  };
  struct TargetCounts {
    std::int32_t holding = 0;
    std::int32_t lost = 0;
  };

  Share share_of(const Pass& pass, NodeIndex index) const;
  void count_in_totals(NodeIndex index, int sign);
  void count_item(NodeIndex index, int sign);
  void count_for_dependents(NodeIndex index, int sign);

  const Nodes& nodes_;
  std::vector<Share> shares_;          // by node
  std::vector<TargetCounts> targets_;  // by group
  std::map<GroupIndex, Items> items_;
  std::set<NodeIndex> blocked_items_;
  std::set<model::NodeId> removed_but_occupied_;
  Totals totals_;
  std::uint64_t digest_of_runs_ = 0;
};

}  // namespace jobflow::plan
