// What the record holds of one node. Only Record's transitions change it.
#pragma once

#include <algorithm>

#include "model/job.hpp"
#include "model/pipeline/item_keys.hpp"
#include "model/pipeline/sparse_text.hpp"

namespace jobflow::model {

// docs/internals/architecture.md draws the transitions, and its glossary explains node, run, skip and trace.
enum class NodeState : std::uint8_t {
  Waiting,        // it has no run
  Live,           // the job of its latest attempt has not ended
  AttemptFailed,  // its attempt has failed, and the failure policy has yet to be applied
  Backoff,        // it waits for a retry
  Succeeded,
  Failed,
  Skipped,  // it has a run only if it was skipped while it waited for a retry
  Cancelled,
  FannedOut,  // a step with `forEach` that has begun to run its items, and has not ended
};

// Why a node was skipped or cancelled. The last three are halts: the success policy, the failure policy, and `stop` or
// the flow's `timeout`. A node that is skipped because its target was takes that target's cause.
enum class SkipCause : std::uint8_t { None, Condition, Success, Failure, Interruption };

// The runs and skips that a run or skip came after, sorted. Copies share the list.
class Trace {
 public:
  Trace() = default;
  Trace(std::initializer_list<RunRef> runs) : Trace(RunRefs(runs)) {}
  Trace(RunRefs runs) {
    std::ranges::sort(runs);
    runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
    runs_ = Sparse(std::move(runs));
  }

  const RunRefs& operator*() const { return *runs_; }
  auto begin() const { return runs_->begin(); }
  auto end() const { return runs_->end(); }
  std::size_t size() const { return runs_->size(); }
  bool contains(RunRef run) const { return std::ranges::binary_search(*runs_, run); }
  // Whether it holds any run or skip of that node.
  bool names(NodeId node) const { return std::ranges::binary_search(*runs_, node, {}, &RunRef::node); }

  bool operator==(const Trace&) const = default;

 private:
  Sparse<RunRefs> runs_;
};

// The JobTemplate that a run's latest attempt was made from.
struct TemplateUse {
  TemplateDigest digest = 0;
  TemplateDigest newer = 0;  // the template's digest as last seen, if that differs from `digest`; else 0
  bool kept = false;         // the run was judged against `newer`, and kept

  bool operator==(const TemplateUse&) const = default;
};

// An attempt and its retries.
struct Run {
  Attempt number = 0;  // 0: the node has none
  std::uint32_t retries = 0;
  Time retry_at;  // when the retry is due, in the state Backoff
  // Set only in the state Live. It is zero until the job runs, and while the job is back in a queue.
  Time running_since;
  Definition definition;
  bool was_running = false;  // its latest attempt has been seen running
  // It is stale, but was kept. This is also set for a stale skip.
  bool outdated = false;
  std::optional<Definition> newer_definition;  // the spec's definition, if the run was kept although that differs
  TemplateUse made_from;
  Outputs outputs;
  SparseText result_key;           // the start of its cache key, once a run without outputs has succeeded
  Sparse<PodFailure> pod_failure;  // of its latest attempt
  Sparse<TextMap> extensions;      // named fields that the planner keeps with the run, and never reads

  bool operator==(const Run&) const = default;
};

// The skip of a node that has no run.
struct Skip {
  RunNumber number = 0;
  // The digest of the `if` that was false, so that the `if` is judged again only after it has been edited.
  std::uint32_t if_digest = 0;
  // The item was skipped because its twin failed. That is no failure of its own, but it does not count as done.
  bool for_failed_twin = false;

  bool operator==(const Skip&) const = default;
};

// A run or skip that was taken away. It is kept while it is an ancestor of a run or skip that is still needed.
struct PastRun {
  RunNumber number = 0;
  RunRefs after;

  bool operator==(const PastRun&) const = default;
};

inline constexpr std::size_t max_phase_changes = 8;

struct PhaseChange {
  SparseText volcano_phase;
  Time since;

  bool operator==(const PhaseChange&) const = default;
};

// Details for people who read the status, so a large flow stores only some of them. The planner uses them only as
// hints, where it has no job to look at.
struct NodeDetails {
  SparseText message;      // goes with NodeRecord::reason
  SparseText rerun_cause;  // "its patch changed"
  Sparse<Note> block;      // why a node that is ready has no job
  std::optional<Time> start_time;
  std::optional<Time> completion_time;
  std::vector<PhaseChange> history;
};

// How far ahead of a walk NodeRecord::prefetch() pays off.
inline constexpr std::uint32_t nodes_fetched_ahead = 8;

// A step, one of its items, or its backlog. The backlog is one node that stands for all items which have none of their
// own yet, so that an item costs nothing until its turn comes. It waits or is skipped as an item does, but never runs.
struct NodeRecord {
  NodeId id = 0;
  NodeId group = 0;  // the id of its step
  std::string name;  // empty for an item or a backlog
  NodeState state = NodeState::Waiting;
  SkipCause skip_cause = SkipCause::None;  // if Skipped or Cancelled
  bool cancelling = false;                 // the job of `attempt` is to be deleted, and not yet known to be gone
  bool aborted = false;                    // with `cancelling`: the attempt has failed while its job was live
  bool reopened = false;  // an edit asked for the node after the flow had halted, so the halt spares it
  bool unlisted = false;  // an item that its step does not have at present
  bool must_run = false;  // its `rerun` was raised, so a cached result may not replace its job
  // Its next run edits the child flow of its last run. The planner works this out, and it is not stored.
  bool keeps_child = false;
  Attempt attempt = 0;             // the highest attempt number that it has used
  std::uint32_t retry_failed = 0;  // the highest `retry` that its step has had
  std::string job;                 // the name of the job of `attempt`
  SparseText reason;               // how the run ended, why the node was skipped, or what it is stuck on
  Run run;
  Trace after;  // what its run, or else its skip, came after
  std::vector<PastRun> past;
  std::int64_t rerun = 0;  // the highest `rerun` that it has had
  Time rerun_at;           // when an edit of the flow last gave up its run
  SparseText pack_domain;  // its topology domain, which may not change while it has a run
  NodeDetails details;
  Skip skip;
  std::uint32_t backlog_size = 0;  // how many items a backlog stands for
  // The keys of a backlog's items. They may include keys of items that have since got nodes of their own.
  Sparse<ItemKeys> backlog_keys;

  ItemKey item() const { return id ^ group; }
  bool is_item() const { return id != group; }
  bool is_backlog() const { return item() == backlog_key; }
  // How many steps or items it counts as.
  std::size_t weight() const { return is_backlog() ? backlog_size : 1; }
  // Has the processor fetch this node while it works on others. A walk of 100,000 nodes mostly waits for memory.
  void prefetch() const {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; at < sizeof(*this); at += cache_line)
      __builtin_prefetch(reinterpret_cast<const char*>(this) + at);
  }
  bool has_run() const { return run.number != 0; }
  bool has_run_or_skip() const { return has_run() || stopped(); }
  // Whether this is a step whose run has no job, because its items do the work.
  bool has_fanned_out() const { return !is_item() && !run.definition[Definition::Part::FanOut].empty(); }
  bool stopped() const { return state == NodeState::Skipped || state == NodeState::Cancelled; }
  bool finished() const { return stopped() || state == NodeState::Succeeded || state == NodeState::Failed; }
  // Whether the flow's progress counts it: it has succeeded, or was not needed.
  bool done() const {
    return state == NodeState::Succeeded || (stopped() && skip_cause < SkipCause::Failure && !skip.for_failed_twin);
  }
  bool stuck() const { return state == NodeState::Live && !reason.empty(); }
  Note note() const { return {reason, details.message}; }
  // Makes the record of one of the items that this backlog stands for.
  NodeRecord as_item(NodeId item) const {
    NodeRecord node = *this;
    node.id = item;
    node.backlog_size = 0;
    node.backlog_keys = {};
    return node;
  }
  // Names the node's run or skip or, if it has neither, the run that it will have next.
  RunRef current_run() const {
    return {id, has_run() ? run_number(run.number) : stopped() ? skip.number : run_number(attempt + 1)};
  }
};

}  // namespace jobflow::model
