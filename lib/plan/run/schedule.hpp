// Decides which nodes are skipped, cancelled and started. It looks only at those that something has happened to.
#pragma once

#include <string>

#include "plan/run/cleanup.hpp"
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
  Starting
};

// Lasts for one generation of the spec.
class Schedule {
 public:
  explicit Schedule(const Pass& pass);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  // Takes the record's own changes too. At first, `changed` must name every node.
  void run(Pass& pass, std::span<const model::NodeId> changed);

  const Nodes& nodes() const { return nodes_; }
  // By node. It says nothing of one that is live or has finished.
  std::vector<Hold> holds(const Pass& pass) const;
  // For a node that is held by Approval.
  std::string approval_token(const Pass& pass, NodeIndex index) const;

 private:
  void take_in(Pass& pass, model::NodeId id);
  void take_in_record(Pass& pass);
  void take_in_timers(Pass& pass);
  void take_in_approvals(const Pass& pass);
  void settle(Pass& pass);
  void take_in_totals(Pass& pass);
  void visit(Pass& pass, NodeIndex index);
  void visit_live(Pass& pass, NodeIndex index);
  void fail_without_job(Pass& pass, NodeIndex index) const;
  void queue_or_hold(Pass& pass, NodeIndex index, bool condition_holds);
  bool awaits_approval(const Pass& pass, NodeIndex index, bool condition_holds) const;
  void list_probes(const Pass& pass) const;

  const Nodes nodes_;
  Counters counters_;
  ReadyQueue ready_;
  Cleanup cleanup_;
  std::set<NodeIndex> to_visit_;  // in this order, targets come first
  std::set<NodeIndex> probing_;
  Timers timers_;
  model::Sparse<model::ApprovalTokens> approved_;
  Halt halt_;
  bool finally_may_start_ = false;
  bool begun_ = false;  // some job has run
};

}  // namespace jobflow::plan
