// The planner's second phase, which skips, cancels and starts nodes. Taking stale runs away is left to plan/stale.
#pragma once

#include "plan/judge/skip.hpp"
#include "plan/reuse/reuse.hpp"
#include "plan/run/cleanup.hpp"
#include "plan/run/ready_queue.hpp"
#include "plan/run/timers.hpp"
#include "plan/run/visit_queue.hpp"

namespace jobflow::plan {

// Why a node that could still run has no job.
enum class Hold : std::uint8_t {
  InvalidSpec,
  Targets,
  PreviousJob,
  PreviousPods,
  Backoff,
  Suspended,
  Approval,
  Lock,
  Parallelism,
  ItemParallelism,
  Starting
};

// A Scheduler lasts for one generation of the spec and one set of lists. After its first run, it looks only at the
// nodes that something has happened to. scheduler.cpp finds those, visits.cpp decides about each, and holds.cpp says
// why one waits.
class Scheduler {
 public:
  Scheduler(Pass& pass, std::shared_ptr<Nodes> nodes);

  // `changed` has the nodes whose jobs, launch or probes have changed. Returns false, and names no action, if a new
  // Scheduler is needed: a list has become known or unknown, or the record needs a recheck.
  bool run(Pass& pass, std::span<const model::NodeId> changed);

  const Nodes& nodes() const { return *nodes_; }
  const Counters& counters() const { return counters_; }
  MadeByTargets& made_by_targets() { return made_by_targets_; }

  // Whether the node's targets, twin and `if` let it start.
  Verdict condition(const Pass& pass, const Node& node) const;
  std::set<const Node*> with_slot(const Pass& pass) const;
  // Why the node has no job. The node must be neither live nor finished.
  Hold hold(const Pass& pass, const Node& node, const std::set<const Node*>& with_slot) const;

 private:
  // The facts about a step that decide whether its waiting items may start. They are worked out once for all items.
  struct Gate {
    Verdict condition;
    bool approved = false;
    bool occupied = false;                  // the job that the step had before it fanned out may still run
    std::optional<Standing> unfanned_twin;  // the state of the `of` step, while that has no items
    bool is_current = false;
  };

  void take_in(Pass& pass, model::NodeId id);
  void take_in(Pass& pass, const Node& node);
  void take_in_all(Pass& pass);
  void take_in_record(Pass& pass);
  void take_in_approvals(const Pass& pass);
  void take_in_totals(Pass& pass);
  void halt_for_failed_items(Pass& pass);
  void review_job(Pass& pass, const model::NodeRecord& node);
  void recount(Pass& pass, const Node& node);
  void queue_step(const Group& group);
  void queue_twins(const Node& item);
  void settle(Pass& pass);
  bool open_backlog(Pass& pass, const Group& group);
  void list_probes(const Pass& pass) const;

  void visit(Pass& pass, const Node& node);
  void visit_waiting(Pass& pass, const Node& node);
  void visit_live(Pass& pass, const Node& node);
  void visit_head_of_items(Pass& pass, const Group& group);
  void queue_or_hold(Pass& pass, const Node& node, bool condition_holds, bool lacks_approval);
  const Gate& update_gate(const Pass& pass, const Group& group);
  void note_probing(const Pass& pass, const Group& group);

  std::optional<Hold> own_hold(const Pass& pass, const Node& node) const;
  bool awaits_approval(const Pass& pass, const Node& node, bool condition_holds) const;

  const std::shared_ptr<Nodes> nodes_;
  Counters counters_;
  ReadyQueue ready_{counters_};
  VisitQueue to_visit_;
  std::vector<const Node*> postponed_;  // left to the next pass, since this one has reached max_work
  std::map<model::StepIndex, Gate> gates_;
  std::set<model::StepIndex> probing_;
  Skipper skipper_;
  Cleanup cleanup_;
  MadeByTargets made_by_targets_;
  Timers timers_;
  model::Sparse<model::ApprovalTokens> approved_;
  Halts halts_;
  bool finally_may_start_ = false;
  bool is_outgrown_ = false;  // the flow has nodes that `nodes_` lacks, or the other way round
  bool begun_ = false;        // some job has run
};

}  // namespace jobflow::plan
