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

// The keys of FlowRecord::extensions. Stored records hold them, so they must not change.
namespace extension {
// The ArtifactStore that the flow began with, or empty for a claim of its own.
inline constexpr std::string_view artifact_store = "artifactStore";
// The kinds that are not built in and that its jobs have had, each as "<apiVersion> <kind>" on a line.
inline constexpr std::string_view kinds = "kinds";
// Prefixes of keys. `lock_wait` and a step's name hold the time since which that step has waited for a lock.
// `lock_intent` and a node's id hold the locks that the node is about to take.
inline constexpr std::string_view lock_wait = "lockWait/";
inline constexpr std::string_view lock_intent = "lockIntent/";
}  // namespace extension

// The part of the record that is about the flow as a whole.
struct FlowRecord {
  std::int64_t generation = 0;  // the generation of the last spec that was applied
  Phase phase = Phase::Pending;
  bool recheck = false;       // the planner has to look for stale runs again, even without an edit
  Attempt attempt_floor = 0;  // the highest attempt number of any node that has been forgotten
  std::optional<Time> start_time;
  std::optional<Time> reopened_at;
  std::optional<Time> completion_time;
  std::optional<Time> idle_since;       // set once the flow has ended and no job is live
  Duration timed_out_after{};           // the flow's `timeout`, once that has passed
  std::optional<Outcome> interruption;  // Stopped or TimedOut, if that is how the flow ends
  std::string last_edit;                // what the last edit did, in words
  std::string params;                   // digests of the parameters, to name those that the next edit changes
  AcceptedSettings accepted;
  // The policy that has halted the flow, or None. Records before format 3 do not tell.
  std::optional<SkipCause> halt = SkipCause::None;
  RunNumber skip_number = 0;     // the number that new skips get
  std::uint32_t reopenings = 0;  // rises whenever re-planning leaves a step to run before the `finally` steps
  Sparse<TextMap> extensions;    // what the controller keeps with the flow

  bool operator==(const FlowRecord&) const = default;

  const std::string* extension(std::string_view name) const;
  bool timed_out() const { return timed_out_after != Duration::zero(); }
  // The one entry in the trace of a `finally` step that stands for the end of all other steps.
  RunRef end_of_other_steps() const { return {other_steps, run_number(reopenings + 1)}; }
  bool ended() const { return phase == Phase::Succeed || phase == Phase::Failed; }
};

// The record of one flow and all its nodes. Each change raises revision(), which tells the controller to store it. A
// reference to a node stays valid until that node is forgotten.
class Record {
 public:
  class Trial;

  Record() = default;
  // Rebuilds a stored record. Each of `steps` must be among `nodes`.
  Record(FlowRecord flow, std::vector<NodeRecord> nodes, std::vector<NodeId> steps);
  // Adds one more stored node. Returns false if the record had a node with that id already.
  bool restore(NodeRecord node);

  const FlowRecord& flow() const { return flow_; }
  // The steps of the spec that was last applied, in its order. The record may also hold steps that were removed.
  const std::vector<NodeId>& steps() const { return steps_; }
  // No node may be added during a walk of these.
  auto nodes() const {
    return std::views::transform(nodes_.entries(), [](const Entry& entry) -> const NodeRecord& { return entry.node; });
  }
  std::size_t size() const { return nodes_.size(); }
  const NodeRecord& operator[](NodeId id) const { return nodes_.at(id).node; }
  const NodeRecord* find(NodeId id) const;
  // The position in steps() of the node's step. Returns nothing if that step, or the item, has been removed.
  std::optional<StepIndex> step_of(NodeId id) const;
  bool in_spec(NodeId id) const { return step_of(id).has_value(); }
  // Whether the record holds a node that the spec lacks, or a run or skip that was taken away.
  bool has_leftovers() const;
  // What a run or skip came after, or null if the record does not hold it.
  const RunRefs* predecessors(RunRef run) const;

  Revision revision() const { return revision_; }
  // The revision at which the node's latest attempt began, ended or was given up, or at which it was skipped.
  Revision decided_at(NodeId id) const { return nodes_.at(id).decided_at; }
  // Whether a record stored at revision `stored` includes that decision. The node's job may be deleted only then.
  bool is_stored(NodeId id, Revision stored) const { return decided_at(id) <= stored; }
  bool steps_are_stored(Revision stored) const { return steps_changed_at_ <= stored; }
  // The revision of the last *setback*: an attempt failed, a run or skip was taken away, `retry` was raised, or the
  // flow timed out. A setback can change what any step may do, and could not be worked out from the jobs after a crash.
  Revision last_setback() const { return last_setback_; }
  // Call this when the server has lost the stored record.
  void mark_all_unstored();
  // The nodes that have changed since the last call, each once.
  std::vector<NodeId> take_changed();

  FlowRecord& change_flow();
  // Sets FlowRecord::recheck at the next change, so that reading a record of an older format causes no write by itself.
  void recheck_at_next_change() { owes_recheck_ = true; }
  bool owes_recheck() const { return owes_recheck_; }
  // Passing no value removes the extension.
  void set_extension(std::string_view name, std::optional<std::string> value);
  void set_halt(SkipCause policy);
  void time_out(Duration limit);
  NodeDetails& details(NodeId id) { return touch(id).node.details; }

  // The following functions add and remove nodes. They are defined in membership.cpp.
  const NodeRecord& add(std::string name, Attempt attempts_used = 0);
  // The new item is unlisted until set_listed() is called. The record must have its step.
  const NodeRecord& add_item(NodeId step, ItemKey item, Attempt attempts_used = 0);
  void set_listed(NodeId item, bool listed);
  // Null unless the step has items without nodes of their own.
  const NodeRecord* backlog_of(NodeId step) const;
  // Makes the step's backlog stand for those of `keys` that have no node, of which there are `size`. `same_items` says
  // that it stood for the same items before, so that nothing has to be stored.
  void set_backlog(NodeId step, const ItemKeys& keys, std::size_t size, bool same_items);
  // Gives an item of the backlog a node of its own, in the backlog's state. This alone causes no write.
  const NodeRecord& open_item(NodeId step, ItemKey item);
  void set_steps(std::vector<NodeId> steps);
  void keep_past_runs(NodeId id, const std::function<bool(RunNumber)>& needed);
  // Clears the node, but keeps its counters, so that no attempt number or `rerun` is used twice, its past runs, and the
  // name of its job, whose pods may still run.
  void forget_run(NodeId id);
  void forget(NodeId id);

  // The following functions change a node's state. They are defined in transitions.cpp.
  void start_attempt(NodeId id, const AttemptRecord& attempt, RunRefs after, std::string job);
  // Records a job that was created after nothing wanted it any more, and marks it to be cancelled.
  void disown_attempt(NodeId id, Attempt attempt, std::string job);
  void succeed(NodeId id, std::optional<Time> time, Outputs outputs = {}, std::string_view result_key = {},
               const Note& why = {});
  void fail_attempt(NodeId id, const Note& why, std::optional<Time> time, PodFailure pods = {});
  // Fails an attempt whose job is still live, and marks that job to be cancelled.
  void abort_attempt(NodeId id, Failure failure, Time time);
  void schedule_retry(NodeId id, Time time, bool counted, const Note& why);
  void ignore_failure(NodeId id, const Note& why);
  void fail(NodeId id);
  // Skips a node that waits. One that waits for a retry keeps its run and that run's trace.
  void skip(NodeId id, SkipCause cause, const Note& why, RunRefs after, Skip grounds = {});
  void cancel(NodeId id, SkipCause cause, const Note& why, Time time);
  // Gives a step that fans out a run, which has no job.
  void fan_out(NodeId id, Definition definition, RunRefs after, Time time);
  // Ends the run that fan_out() began.
  void conclude(NodeId id, NodeState state, SkipCause cause, const Note& why, Time time);
  // Call this once the job that was being cancelled is gone, or has ended by itself.
  void finish_cancelling(NodeId id, bool job_is_gone);
  // Takes the run or skip away, and cancels a live job.
  void reset(NodeId id);

  // The following note facts about a node that waits or runs. set_stuck() causes no write, and set_running_since()
  // causes one only with `must_store`.
  void set_running_since(NodeId id, Time time, bool must_store);
  void set_stuck(NodeId id, const Note& why);
  void set_keeps_child(NodeId id, bool keeps);

  // The following record what edits change beside a node's state. They are defined in transitions.cpp.
  void set_reopened(NodeId id, bool reopened);
  void clear_reopened();
  void set_outdated(NodeId id, bool outdated, std::optional<Definition> newer);
  // Replaces the run's definition with one that counts as the same, so the run stays valid.
  void restate_definition(NodeId id, Definition definition);
  // Updates a skip whose `if` was edited, and is still false.
  void restate_if(NodeId id, std::uint32_t digest, std::string_view message);
  void set_template_use(NodeId id, TemplateUse use);
  // Fills in the template's digest for a run that was recorded without one. This alone causes no write.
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
  // Items of one step mostly have the same definition and trace. This lets a node share those of the item before it.
  void share_with_last(NodeRecord& node);
  Entry& insert(NodeRecord node);
  // Makes sure that no later skip gets the number of the node's present one.
  void retire_skip_number(const NodeRecord& node);
  // Like touch(), and also raises the revision, so that the change gets stored.
  NodeRecord& change(NodeId id);
  // Like change(), and also sets decided_at(), so that is_stored() waits for the change.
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
