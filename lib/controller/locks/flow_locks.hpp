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

// After a restart, puts first in line the nodes that the record shows as about to create a job. Returns whether
// the record shows any step that waits for a lock.
bool rejoin_locks(Locks& locks, const FlowKey& flow, const model::Record& record);

class FlowLocks {
 public:
  enum class Answer : std::uint8_t { Taken, Waits, AwaitsSave };

  FlowLocks(const FlowContext& context, Locks& locks, RecordStore& records, LaunchTable& launches);
  ~FlowLocks();
  FlowLocks(const FlowLocks&) = delete;
  FlowLocks& operator=(const FlowLocks&) = delete;

  // Call before each pass. Tells the planner whose turn has come, and why the others wait.
  void take_in_news(bool spec_changed);
  // Call when the record has been replaced by one that another process has written.
  void note_new_record() { has_taken_over_ = false; }
  // Call in place of a pass that cannot run. Takes the flow's nodes out of line, until they ask again.
  void step_aside();
  // Whether the locks that a calling step holds for this whole flow may have been freed.
  bool may_have_lost_outer_locks() const { return context_.wait_until(locks_.doubted_until(context_.flow.meta.uid)); }
  // Asks for the locks of a node that the planner would start. The node joins the line unless it is there already.
  Answer ask(const model::NodeRecord& node, model::LockClaim claim);
  // Notes that the node's create got no answer. The job may yet appear, so its locks must not be freed at once.
  void note_lost_create(model::NodeId node);
  // Call after each pass. Takes out of line the nodes that have their job, or cannot use their turn.
  void review(const plan::Plan& plan);
  // Frees the locks of jobs whose end only the record shows, since nothing describes their kind any more.
  void free_ended(const model::JobTable& jobs, std::span<const model::NodeId> changed);

  bool idle() const { return entries_.empty() && stored_waits_.empty(); }

 private:
  struct Entry {
    std::string holder;
    std::string step;
    model::Attempt attempt = 0;
    // The revision from which the record shows that the node is about to create its job.
    std::optional<model::Revision> intent;
    bool may_have_job = false;
  };

  // A turn waits for the record to be stored. Unless a later revision is by the deadline, the flow's nodes go to the
  // back of the line.
  struct UnsavedTurn {
    model::Revision stored = 0;
    Instant deadline;
  };

  void take_over_record();
  void keep_places_in_line();
  void drop_skipped();
  void give_up_unsaved_turns(const plan::Plan& plan);
  void show(model::NodeId node, const Entry& entry, const LockWaiter& waiter);
  bool still_asks(model::NodeId node, const Entry& entry, const plan::Plan& plan) const;
  void leave(model::NodeId node);

  const FlowContext& context_;
  Locks& locks_;
  RecordStore& records_;
  LaunchTable& launches_;
  std::map<model::NodeId, Entry> entries_;
  std::set<model::NodeId> to_review_;           // the entries that do more than wait in line
  std::map<std::string, std::size_t> waiters_;  // how many entries each step has
  // Since when each step has waited. It keeps their places until they are back in line after a restart or an edit.
  std::map<std::string, model::Time> stored_waits_;
  std::optional<UnsavedTurn> unsaved_;
  model::Revision swept_at_ = 0;
  Instant next_sweep_;
  bool has_taken_over_ = false;
};

}  // namespace jobflow::controller
