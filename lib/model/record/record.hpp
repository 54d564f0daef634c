// What the operator remembers of a flow. It is stored in the flow's own object: see lib/store.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <ranges>

#include "model/record/node_table.hpp"

namespace jobflow::model {

enum class Phase : std::uint8_t { Pending, Running, Succeed, Failed };

// How the steps before the `finally` steps went.
enum class Outcome : std::uint8_t { Succeeded, Failed, Stopped, TimedOut };

// The values that limit later updates, as they were last accepted.
struct AcceptedSettings {
  KueueLabels kueue;
  std::string pack_domain;
  bool suspended = false;
  bool operator==(const AcceptedSettings&) const = default;
};

// The names of FlowRecord::extensions. A stored format.
namespace extension {
// The ArtifactStore that the flow began with, or empty for a claim of its own.
inline constexpr std::string_view artifact_store = "artifactStore";
// The kinds that are not built in and that its jobs have had, each as "<apiVersion> <kind>" on a line.
inline constexpr std::string_view kinds = "kinds";
// Followed by a step's name: since when it waits for a lock. Followed by a node's id: the locks that it is about to
// take.
inline constexpr std::string_view lock_wait = "lockWait/";
inline constexpr std::string_view lock_intent = "lockIntent/";
}  // namespace extension

struct FlowRecord {
  std::int64_t generation = 0;  // of the last spec that was applied
  Phase phase = Phase::Pending;
  bool recheck = false;       // a job has been recorded that may be stale already
  Attempt attempt_floor = 0;  // no node that has been forgotten used a higher number
  std::optional<Time> start_time;
  std::optional<Time> reopened_at;
  std::optional<Time> completion_time;
  std::optional<Time> idle_since;       // the flow has ended and no job is live
  Duration timed_out_after{};           // the flow's `timeout`, once that has passed
  std::optional<Outcome> interruption;  // Stopped or TimedOut, if that is how the flow ends
  std::string last_edit;                // what it did, in words
  std::string params;                   // their digests, to name those that the next edit changes
  AcceptedSettings accepted;
  // The policy that has halted the flow, or None. Records before format 3 do not tell.
  std::optional<SkipCause> halt = SkipCause::None;
  RunNumber skip_number = 0;     // of the skips that are made from now on
  std::uint32_t reopenings = 0;  // rises whenever re-planning leaves a step to run before the `finally` steps
  Sparse<TextMap> extensions;    // what the controller keeps with the flow

  bool operator==(const FlowRecord&) const = default;

  // Null if it is not set.
  const std::string* extension(std::string_view name) const;
  bool timed_out() const { return timed_out_after != Duration::zero(); }
  // What the trace of a `finally` step holds in place of every other step.
  RunRef end_of_other_steps() const { return {other_steps, run_number(reopenings + 1)}; }
  bool ended() const { return phase == Phase::Succeed || phase == Phase::Failed; }
};

// Each change marks itself for storing. A reference to a node lasts until the node is forgotten.
class Record {
 public:
  class Trial;

  Record() = default;
  // As it was stored. Each of `steps` is among `nodes`.
  Record(FlowRecord flow, std::vector<NodeRecord> nodes, std::vector<NodeId> steps);
  // The same for one more node. False if the record has it already.
  bool restore(NodeRecord node);

  const FlowRecord& flow() const { return flow_; }
  // The steps of the spec that was last applied, in its order. Any other node has been removed.
  const std::vector<NodeId>& steps() const { return steps_; }
  auto nodes() const { return std::views::transform(nodes_.entries(), &Entry::node); }
  std::size_t size() const { return nodes_.size(); }
  const NodeRecord& operator[](NodeId id) const { return nodes_.at(id).node; }
  const NodeRecord* find(NodeId id) const;
  // Where its step stands in steps(), unless that or the item has been removed.
  std::optional<StepIndex> step_of(NodeId id) const;
  bool in_spec(NodeId id) const { return step_of(id).has_value(); }
  // Whether it holds a node that the spec lacks, or a run or skip that was taken away.
  bool has_leftovers() const;
  // What a run or skip came after, or null if the record does not hold it.
  const RunRefs* predecessors(RunRef run) const;

  Revision revision() const { return revision_; }
  // The revision at which the node's latest attempt began, ended or was given up, or at which it was skipped.
  Revision decided_at(NodeId id) const { return nodes_.at(id).decided_at; }
  // Whether a copy stored at this revision shows that. The node's job is deleted only then.
  bool is_stored(NodeId id, Revision stored) const { return decided_at(id) <= stored; }
  bool steps_are_stored(Revision stored) const { return steps_changed_at_ <= stored; }
  // The revision of the last *setback*: an attempt failed, a run or skip was taken away, `retry` was raised, or the
  // flow timed out. A setback can change what any step may do, and the jobs alone would not show it again.
  Revision last_setback() const { return last_setback_; }
  // The server has lost what it held.
  void mark_all_unstored();
  // The nodes that have changed since the last call, each once.
  std::vector<NodeId> take_changed();

  FlowRecord& change_flow();
  // For a migration, which must not cause a write by itself.
  void recheck_at_next_change() { owes_recheck_ = true; }
  bool owes_recheck() const { return owes_recheck_; }
  // Without a value, removes it.
  void set_extension(std::string_view name, std::optional<std::string> value);
  void set_halt(SkipCause policy);
  void time_out(Duration limit);
  NodeDetails& details(NodeId id) { return touch(id).node.details; }

  // Which nodes there are: membership.cpp.
  const NodeRecord& add(std::string name, Attempt attempts_used = 0);
  // Unlisted at first. The record must have the step.
  const NodeRecord& add_item(NodeId step, ItemKey item, Attempt attempts_used = 0);
  void set_listed(NodeId item, bool listed);
  // Null unless the step has items without nodes of their own.
  const NodeRecord* backlog_of(NodeId step) const;
  // Lets the backlog stand for those `size` of the keys that have no node. `same_items` says that it did so before.
  void set_backlog(NodeId step, const ItemKeys& keys, std::size_t size, bool same_items);
  // Gives an item of the backlog a node of its own, in the backlog's state. That is no reason to write.
  const NodeRecord& open_item(NodeId step, ItemKey item);
  void set_steps(std::vector<NodeId> steps);
  void keep_past_runs(NodeId id, const std::function<bool(RunNumber)>& needed);
  // All but what keeps attempt numbers and `rerun` from being used again, and the job whose pods may still run.
  void forget_run(NodeId id);
  void forget(NodeId id);

  // A node's state: transitions.cpp.
  void start_attempt(NodeId id, const AttemptRecord& attempt, RunRefs after, std::string job);
  // A job has turned up that nothing wants any more.
  void disown_attempt(NodeId id, Attempt attempt, std::string job);
  void succeed(NodeId id, std::optional<Time> time, Outputs outputs = {}, std::string_view result_key = {},
               const Note& why = {});
  void fail_attempt(NodeId id, const Note& why, std::optional<Time> time, PodFailure pods = {});
  // Fails an attempt whose job is live, and cancels that.
  void abort_attempt(NodeId id, Failure failure, Time time);
  void schedule_retry(NodeId id, Time time, bool counted, const Note& why);
  void ignore_failure(NodeId id, const Note& why);
  void fail(NodeId id);
  // Skips a node that waits. One that waits for a retry keeps its run and that run's trace.
  void skip(NodeId id, SkipCause cause, const Note& why, RunRefs after, Skip grounds = {});
  void cancel(NodeId id, SkipCause cause, const Note& why, Time time);
  // Gives a step that fans out a run, which has no job.
  void fan_out(NodeId id, Definition definition, RunRefs after, Time time);
  // Ends that run.
  void conclude(NodeId id, NodeState state, SkipCause cause, const Note& why, Time time);
  // The job is gone, or has ended by itself.
  void finish_cancelling(NodeId id, bool job_is_gone);
  // Takes the run or skip away, and cancels a live job.
  void reset(NodeId id);

  // While a node waits or runs: transitions.cpp. Unless `must_store`, these are no reason to write.
  void set_running_since(NodeId id, Time time, bool must_store);
  void set_stuck(NodeId id, const Note& why);
  void set_keeps_child(NodeId id, bool keeps);

  // What edits change beside the state: transitions.cpp.
  void set_reopened(NodeId id, bool reopened);
  void clear_reopened();
  void set_outdated(NodeId id, bool outdated, std::optional<Definition> newer);
  // To one that counts as the same.
  void restate_definition(NodeId id, Definition definition);
  // For a skip whose `if` was edited, and is still false.
  void restate_if(NodeId id, std::uint32_t digest, std::string_view message);
  void set_template_use(NodeId id, TemplateUse use);
  // For a run that was recorded without one. It is no reason to write.
  void assume_template(NodeId id, TemplateDigest digest) { touch(id).node.run.made_from.digest = digest; }
  void set_rerun_time(NodeId id, Time time);
  void raise_rerun(NodeId id, std::int64_t rerun);
  void refuse_reuse(NodeId id) { change(id).must_run = true; }
  void raise_retry(NodeId id, std::uint32_t retry);
  void set_pack_domain(NodeId id, std::string_view domain);
  void add_predecessors(NodeId id, RunRefs runs);

 private:
  using Entry = NodeTable::Entry;

  void number_steps();
  // Every change of a node goes through this, so that a trial can undo it.
  Entry& touch(NodeId id);
  // The items of a step mostly have the same definition and predecessors, which then take their room only once.
  void share_with_last(NodeRecord& node);
  Entry& insert(NodeRecord node);
  // Makes sure that no later skip gets the number of the node's present one.
  void retire_skip_number(const NodeRecord& node);
  // For a change that the next write will store.
  NodeRecord& change(NodeId id);
  // For one that is_stored() also waits for.
  NodeRecord& change_attempt(NodeId id);

  FlowRecord flow_;
  bool owes_recheck_ = false;
  NodeTable nodes_;
  std::vector<NodeId> steps_;
  std::vector<NodeId> changed_;
  std::map<NodeId, std::pair<Definition, Trace>> last_items_;  // by step
  Revision revision_ = 0;
  Revision steps_changed_at_ = 0;
  Revision last_setback_ = 0;
  bool any_reopened_ = false;
  Trial* trial_ = nullptr;
};

// These read and write extension::kinds.
std::vector<JobKind> recorded_kinds(const FlowRecord& flow);
void record_kind(Record& record, const JobKind& kind);

// Undoes all changes to the record that are made while it lasts, unless they are kept. It copies only the nodes that
// change. A record has one at a time, and is not copied or moved meanwhile.
class Record::Trial {
 public:
  explicit Trial(Record& record);
  ~Trial();
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  void keep() { record_.trial_ = nullptr; }

 private:
  friend Record;

  Record& record_;
  Record before_;              // without its nodes
  std::deque<Entry> changed_;  // as they were
  std::vector<NodeId> added_;
};

}  // namespace jobflow::model
