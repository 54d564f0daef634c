// The gate that a step with `locks` passes before its job is created.
//
// The record keeps two things for a restart: since when each step has waited, and which nodes are about to create a
// job. The second is stored before the create, which may land after the next process has listed the jobs.
#pragma once

#include "controller/act/launch_table.hpp"
#include "controller/flow_context.hpp"
#include "controller/locks/locks.hpp"
#include "controller/save/record_store.hpp"

namespace jobflow::controller {

// Makes the nodes that the record shows as about to create a job take their locks again. Returns whether it shows any
// step that waits.
bool rejoin_locks(Locks& locks, const FlowKey& flow, const model::Record& record);

class FlowLocks {
 public:
  enum class Answer : std::uint8_t { Taken, Waits, AwaitsSave };

  FlowLocks(const FlowContext& context, Locks& locks, RecordStore& records, LaunchTable& launches);
  ~FlowLocks();
  FlowLocks(const FlowLocks&) = delete;
  FlowLocks& operator=(const FlowLocks&) = delete;

  // Before each pass: tells the planner whose turn has come, and why the others wait.
  void take_in_news(bool spec_changed);
  // For a node that the planner would start.
  Answer ask(const model::NodeRecord& node, model::LockClaim claim);
  // Its create has had no answer, and may land yet.
  void note_lost_create(model::NodeId node);
  // After each pass: takes the nodes out of line that have their job, or cannot use their turn.
  void review(const plan::Plan& plan);

  bool idle() const { return entries_.empty() && stored_waits_.empty(); }

 private:
  struct Entry {
    std::string holder;
    std::string step;
    model::Attempt attempt = 0;
    std::optional<model::Revision> intent;  // at which the record came to show that it will create its job
    bool may_have_job = false;
  };

  void take_over_record();
  void keep_places_in_line();
  void drop_skipped();
  void show(model::NodeId node, const Entry& entry, const LockWaiter& waiter);
  bool still_asks(model::NodeId node, const Entry& entry, const plan::Plan& plan) const;
  void leave(model::NodeId node);

  const FlowContext& context_;
  Locks& locks_;
  RecordStore& records_;
  LaunchTable& launches_;
  std::map<model::NodeId, Entry> entries_;
  std::set<model::NodeId> to_review_;           // all but those that just wait
  std::map<std::string, std::size_t> waiters_;  // by step
  std::map<std::string, model::Time>
      stored_waits_;  // by step, until the steps are back in line after a restart or an edit
  model::Revision swept_at_ = 0;
  Instant next_sweep_;
  bool has_taken_over_ = false;
};

}  // namespace jobflow::controller
