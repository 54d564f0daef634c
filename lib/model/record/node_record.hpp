// What the record holds of one node. Only Record's transitions change it.
#pragma once

#include <algorithm>

#include "model/job.hpp"
#include "model/values/sparse_text.hpp"

namespace jobflow::model {

// docs/architecture.md draws the transitions.
enum class NodeState : std::uint8_t {
  Waiting,        // it has no run
  Live,           // the job of its latest attempt has not ended
  AttemptFailed,  // and no failure policy has been applied yet, as under an invalid spec
  Backoff,        // it waits for a retry
  Succeeded,
  Failed,
  Skipped,  // with a run only if it was waiting for a retry
  Cancelled,
  FannedOut,  // of a step: some of its items have run, and it has not ended
};

// Why a node was skipped or cancelled. A policy halts a flow by Success or by Failure. `stop` and the flow's `timeout`
// interrupt it.
enum class SkipCause : std::uint8_t { None, Condition, Success, Failure, Interruption };

// Sorted runs, in a list that copies share.
class SharedRuns {
 public:
  SharedRuns() = default;
  SharedRuns(std::initializer_list<RunRef> runs) : SharedRuns(RunRefs(runs)) {}
  SharedRuns(RunRefs runs) {
    std::ranges::sort(runs);
    runs.erase(std::unique(runs.begin(), runs.end()), runs.end());
    runs_ = Sparse(std::move(runs));
  }

  const RunRefs& operator*() const { return *runs_; }
  auto begin() const { return runs_->begin(); }
  auto end() const { return runs_->end(); }
  std::size_t size() const { return runs_->size(); }
  bool operator==(const SharedRuns&) const = default;

 private:
  Sparse<RunRefs> runs_;
};

// The JobTemplate that a run's latest attempt was made from.
struct TemplateUse {
  TemplateDigest digest = 0;
  TemplateDigest newer = 0;  // the template's, as last seen, where that differs
  bool kept = false;         // the run was judged against `newer`, and kept

  bool operator==(const TemplateUse&) const = default;
};

// An attempt and its retries.
struct Run {
  Attempt number = 0;  // 0: the node has none
  std::uint32_t retries = 0;
  Time retry_at;       // in Backoff
  Time running_since;  // while Live. Zero until the job runs, and while it is back in a queue.
  Definition definition;
  bool was_running = false;                    // its latest attempt
  bool outdated = false;                       // stale, and kept
  std::optional<Definition> newer_definition;  // the spec's, where the run was kept though it differs
  TemplateUse made_from;
  Outputs outputs;
  SparseText result_key;           // its start, once a run without outputs has succeeded
  Sparse<PodFailure> pod_failure;  // of its latest attempt
  bool operator==(const Run&) const = default;
};

// A run that was replaced, kept while another run descends from it.
struct PastRun {
  Attempt number = 0;
  RunRefs after;
  bool operator==(const PastRun&) const = default;
};

inline constexpr std::size_t max_phase_changes = 8;

struct PhaseChange {
  SparseText volcano_phase;
  Time since;
  bool operator==(const PhaseChange&) const = default;
};

// For readers, so a large flow stores only some. The planner takes them as hints, where it has no job to ask.
struct NodeDetails {
  SparseText message;      // goes with NodeRecord::reason
  SparseText rerun_cause;  // "its patch changed"
  Sparse<Note> block;      // why a node that is ready has no job
  std::optional<Time> start_time;
  std::optional<Time> completion_time;
  std::vector<PhaseChange> history;
};

struct NodeRecord {
  NodeId id = 0;
  NodeId group = 0;  // the id of its step, which is its own unless it is one of the step's items
  std::string name;  // empty for an item

  NodeState state = NodeState::Waiting;
  SkipCause skip_cause = SkipCause::None;  // if Skipped or Cancelled
  bool cancelling = false;                 // the job of `attempt` is to be deleted, and not yet known to be gone
  bool aborted = false;                    // with `cancelling`: the attempt has failed while its job was live
  bool reopened = false;                   // an edit asked for it after the flow had halted, so the halt spares it
  bool unlisted = false;                   // an item that its step does not have at present
  bool must_run = false;                   // its `rerun` was raised, so no stored result will do
  Attempt attempt = 0;                     // the highest used
  std::uint32_t retry_failed = 0;          // the highest `retry` seen, of a step
  std::string job;                         // of `attempt`
  SparseText reason;                       // how the run ended, why the node was skipped, or what it is stuck on
  Run run;
  SharedRuns after;  // what the run, or else the skip, came after
  std::vector<PastRun> past;
  std::int64_t rerun = 0;  // the highest seen
  Time rerun_at;           // when an edit of the flow last gave up its run
  SparseText pack_domain;  // may not change under a run

  NodeDetails details;

  ItemKey item() const { return id ^ group; }
  bool is_item() const { return id != group; }
  bool has_run() const { return run.number != 0; }
  // Its run has no job, and stands for those of its items.
  bool has_fanned_out() const { return !is_item() && !run.definition[Definition::Part::FanOut].empty(); }
  bool stopped() const { return state == NodeState::Skipped || state == NodeState::Cancelled; }
  bool finished() const { return stopped() || state == NodeState::Succeeded || state == NodeState::Failed; }
  // What a flow's progress counts.
  bool done() const { return state == NodeState::Succeeded || (stopped() && skip_cause < SkipCause::Failure); }
  bool stuck() const { return state == NodeState::Live && !reason.empty(); }
  Note note() const { return {reason, details.message}; }
  // Its run or skip, or else the run that it will have next.
  RunRef current_run() const { return {id, has_run() ? run.number : stopped() ? skipped : attempt + 1}; }
};

}  // namespace jobflow::model
