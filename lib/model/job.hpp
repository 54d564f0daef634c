// What is kept of a job that a flow owns, whatever its kind.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/locks.hpp"
#include "model/pipeline/sparse_text.hpp"
#include "model/reasons.hpp"
#include "model/run.hpp"
#include "model/spec.hpp"

namespace jobflow::model {

// How an attempt was started. The job carries this in an annotation, so that its attempt can still be recorded if the
// operator crashed before it wrote the flow's status.
struct AttemptRecord {
  ItemKey item = no_item;
  Attempt attempt = 1;
  Attempt run = 1;
  std::uint32_t retries = 0;  // how many retries were used before this attempt
  std::int64_t generation = 0;
  std::int64_t rerun = 0;
  Definition definition;
  RunRefs after;
  // Replaces an `after` that would be long, as ranges of positions among the steps of that generation.
  SparseText after_steps;
  TemplateDigest template_digest = 0;
  std::vector<std::string> outputs;       // the names of the outputs that the job has to give
  SparseText result_key;                  // the cache key, if the step has `cache`
  std::vector<std::string> file_outputs;  // those of `outputs` that the helper reads from files
  TextMap artifacts;                      // the URL of each artifact's folder, by its name
  // Only with a result key: the resourceVersion of each ConfigMap that the job reads, or empty for an absent one.
  TextMap config_maps;

  bool operator==(const AttemptRecord&) const = default;
};

enum class JobPhase : std::uint8_t { Pending, Running, Succeeded, Failed };

enum class Presence : std::uint8_t {
  Present,      // a watch reports its changes
  Unconfirmed,  // no watch vouches for it, so it has to be read
  Deleting,     // has a deletionTimestamp
  Gone,         // it is certainly deleted; the Job's other fields hold its last state
};

// What a live job's own status says of its pods.
enum class PodReadiness : std::uint8_t {
  Ready,
  Unknown,   // they run, but may be restarting in place
  Starting,  // some are not ready
  Missing,   // some do not exist
};

// A Volcano task, a JobSet's replicated job, or the pods of a batch/v1 Job.
struct Task {
  SparseText name;                               // empty for an inline batch/v1 Job, which answers to any name
  std::uint32_t pods = 0;                        // how many it runs at once
  std::array<std::uint32_t, 5> pods_by_phase{};  // by PodPhase; only Volcano reports it

  bool operator==(const Task&) const = default;

  // Whether a probe of the task with this name, or of every task, has pods to check here.
  bool answers_to(std::string_view wanted) const {
    return pods != 0 && (wanted.empty() || name.empty() || wanted == name);
  }
};

// The termination messages of a pod that has succeeded.
struct PodMessages {
  std::string pod;
  std::vector<std::pair<std::string, std::string>> by_container;  // in the order of the pod's spec
  std::size_t limit = 0;                                          // at which the kubelet cuts each

  bool operator==(const PodMessages&) const = default;
};

// How a job has ended, where that is known without listing its pods. At most one of the fields is set.
struct JobResult {
  PodMessages messages;
  std::optional<Failure> failure;
  std::optional<TextMap> outputs;  // what a child flow hands back, including its artifacts

  bool operator==(const JobResult&) const = default;
};

// The labels by which Kueue admits a job.
struct KueueLabels {
  std::string queue_name;
  std::string priority_class;
  bool operator==(const KueueLabels&) const = default;
};

struct Job {
  NodeId node = 0;
  JobKind kind = JobKind::Batch;
  Attempt attempt = 1;
  JobPhase phase = JobPhase::Pending;
  Presence presence = Presence::Present;
  PodReadiness pods = PodReadiness::Ready;
  bool in_queue = false;                    // it waits to be admitted, or to be resumed
  bool may_succeed_early = false;           // it can succeed before all its pods have, and then deletes the rest
  bool is_decided_by_pod = false;           // it succeeds if and when its one pod does
  bool had_watched_pods = false;            // a batch/v1 Job that was seen with pods that the watch of pods selects
  bool is_held = false;                     // a bare pod that still has our finalizer
  bool is_stopping = false;                 // a child flow that has been told to stop
  bool is_suspended = false;                // a child flow that is suspended
  bool delete_requested = false;            // its deletion was requested, and is not to be requested again yet
  std::optional<std::chrono::seconds> ttl;  // its TTL, which was left out of the job for the operator to apply
  // The phase in Volcano's words, which other kinds borrow: Pending, Running, Completed or Failed. Empty until Volcano
  // reports one.
  SparseText volcano_phase;

  std::string name;
  std::string uid;
  std::uint64_t version = 0;
  SparseText step;
  SparseText template_name;                      // empty for an inline job
  std::shared_ptr<const AttemptRecord> started;  // null on a job that Volcano's controller made

  // For a failed job, one of failure::reasons with the job's own message. For a pending job, what holds it back, such
  // as Suspended, if that is known.
  Sparse<Note> note;
  Time created;
  std::optional<Time> changed;  // when it entered its phase, if it says
  std::uint32_t restarts = 0;
  std::uint32_t seen_in_list = 0;  // lets the cache tell which jobs a later list lacks
  Sparse<KueueLabels> queued;      // its Kueue labels, while it waits suspended in a queue
  SparseText running_duration;     // as a Volcano Job's status gives it
  SparseText disruption;           // why a bare pod that has yet to end is being evicted
  std::vector<Task> tasks;
  Sparse<JobResult> result;
  Sparse<LockClaim> locks;

  bool has_outputs() const {
    return phase == JobPhase::Succeeded && started && (!started->outputs.empty() || result->outputs);
  }
  bool has_artifacts() const { return phase == JobPhase::Succeeded && started && !started->artifacts.empty(); }
  // Whether the job's pods have to be read, for its outputs or the cause of its failure, before its attempt can end.
  bool has_result_in_pods() const { return has_outputs() || phase == JobPhase::Failed; }
  bool may_be_stuck() const { return !ended() && (phase == JobPhase::Pending || pods != PodReadiness::Ready); }
  // Without a description of its kind, a job seems to be pending for ever. Only the record says that it has ended.
  bool shows_its_end() const { return kind->is_built_in || kind->description; }
  bool ended() const { return phase == JobPhase::Succeeded || phase == JobPhase::Failed; }
};

}  // namespace jobflow::model
