// Decides which nodes are skipped, cancelled and started. It looks only at those that something has happened to.
#pragma once

#include <string>

#include "plan/reuse/reuse.hpp"
#include "plan/run/cleanup.hpp"
#include "plan/run/node_set.hpp"
#include "plan/run/ready_queue.hpp"
#include "plan/run/timers.hpp"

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
  Parallelism,
  ItemParallelism,
  Starting
};

// Lasts for one generation of the spec, and for one set of lists.
class Schedule {
 public:
  Schedule(const Pass& pass, Lists lists);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  // Takes the record's own changes too. At first, `changed` must name every node. Returns false, and names no
  // action, once a list from outputs has become known or unknown, or the record needs a recheck: that takes a new
  // schedule.
  bool run(Pass& pass, std::span<const model::NodeId> changed);

  const Nodes& nodes() const { return nodes_; }
  MadeByTargets& made_by_targets() { return made_by_targets_; }
  model::Outcome outcome(const Pass& pass) const { return counters_.outcome(pass); }
  Verdict condition(const Pass& pass, NodeIndex index) const { return counters_.condition(pass, index); }
  std::set<NodeIndex> with_slot(const Pass& pass) const;
  // Of a node that is neither live nor finished.
  Hold hold(const Pass& pass, NodeIndex index, const std::set<NodeIndex>& with_slot) const;
  // For a node that is held by Approval.
  std::string approval_token(const Pass& pass, NodeIndex index) const;

 private:
  // All of a step that its waiting items go by. They are visited again when it changes.
  struct Gate {
    Verdict::State condition = Verdict::State::Waits;
    model::SkipCause cause = model::SkipCause::None;
    bool approved = false;
    bool occupied = false;
    std::optional<Standing> unfanned_twin;
    bool operator==(const Gate&) const = default;
  };

  void recount(Pass& pass, NodeIndex index);
  void take_in(Pass& pass, model::NodeId id);
  void take_in_record(Pass& pass);
  void take_in_timers(Pass& pass);
  void take_in_approvals(const Pass& pass);
  void settle(Pass& pass);
  void take_in_totals(Pass& pass);
  void visit(Pass& pass, NodeIndex index);
  void visit_fanned_out(Pass& pass, NodeIndex head);
  void update_gate(Pass& pass, NodeIndex head);
  void note_probing(const Pass& pass, NodeIndex index);
  std::optional<Hold> own_hold(const Pass& pass, NodeIndex index) const;
  void visit_live(Pass& pass, NodeIndex index);
  void fail_without_job(Pass& pass, NodeIndex index) const;
  void queue_or_hold(Pass& pass, NodeIndex index, bool condition_holds);
  bool awaits_approval(const Pass& pass, NodeIndex index, bool condition_holds) const;
  void list_probes(const Pass& pass) const;

  const Nodes nodes_;
  Counters counters_;
  ReadyQueue ready_;
  Cleanup cleanup_;
  MadeByTargets made_by_targets_{nodes_};
  NodeSet to_visit_;  // in this order, targets come first
  std::set<NodeIndex> probing_;
  std::map<GroupIndex, Gate> gates_;
  Timers timers_;
  model::Sparse<model::ApprovalTokens> approved_;
  Halt halt_;
  bool finally_may_start_ = false;
  bool outdated_ = false;
  bool begun_ = false;  // some job has run
};

}  // namespace jobflow::plan
