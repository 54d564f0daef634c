// What the planner is told, and what it answers.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <variant>

#include "model/flow.hpp"
#include "model/job_table.hpp"
#include "model/record/size.hpp"
#include "model/sources.hpp"
#include "model/step_result.hpp"
#include "plan/pass/change.hpp"

namespace jobflow::plan {

// What the controller found when it looked for a cached result, and when.
struct Lookup {
  std::optional<model::StepResult> found;
  model::Time time;
};

// What the controller is doing about a node's next job. This is not stored in the record.
struct Launch {
  enum class State : std::uint8_t {
    Idle,
    AwaitingPods,  // the pods of the previous job may still be running
    LookingUp,     // a stored result may take the job's place
    AskingLock,    // it has joined a line, and keeps its slot of `parallelism` until it hears whether it must wait
    AwaitingLock,  // it waits for a lock, and takes no slot of `parallelism` meanwhile
    Creating,      // the job is asked for, and not yet known to exist
    Blocked,       // no job can be made until the spec, a template or the served kinds change
    Refused,       // the create was refused, and is tried again at `retry_at`
    Unusable,      // no job can be made of a value that a step gave, or in time, so the attempt fails without one
  };
  State state = State::Idle;
  bool previous_pods_stopped = false;
  model::Attempt attempt = 0;
  model::Time retry_at;
  std::uint32_t refusals = 0;
  // When its bare pod was first refused in the present series of refusals, and when last.
  model::Time refused_since;
  model::Time refused_at;
  model::Sparse<model::Note> cause;       // why it waits for a lock, or cannot list the awaited pods
  model::Sparse<model::Failure> failure;  // why it is unusable
  std::shared_ptr<const Lookup> lookup;
};
using Launches = std::map<model::NodeId, Launch>;

// A waiting node's probe of the live job of one target.
struct ProbeKey {
  model::NodeId node = 0;
  model::NodeId target = 0;
  model::Attempt attempt = 0;  // the target's
  auto operator<=>(const ProbeKey&) const = default;
};

// The attempt's job has succeeded, but the controller has yet to see whether its pods were cut short.
struct Unverified {};

// What the controller has found out about an attempt: its outputs, why it fails, or what its job is stuck on.
struct Finding {
  model::Attempt attempt = 0;
  std::variant<model::TextMap, model::Failure, model::Note, Unverified> result;
};
using Findings = std::map<model::NodeId, Finding>;

struct Inputs {
  const model::Flow& flow;
  const model::JobTable& jobs;
  const Launches& launches;
  const std::set<ProbeKey>& passing_probes;
  std::span<const model::NodeId> changed;  // nodes whose jobs, launch or probes have changed since the last pass
  model::Time now;
  model::Revision stored = 0;  // the newest revision of the record that the API server is known to hold
  model::RecordRoom room;
  bool jobs_known = true;  // if false, the jobs were not listed, so every recorded job is taken to exist
  // The nodes of new findings are among `changed`. If this is null, a failure is recorded without waiting for its
  // cause.
  const Findings* findings = nullptr;
  // The templates of the flow's namespace. If this is null, the record's view of them stands.
  const model::TemplateDigests* templates = nullptr;
  bool templates_changed = false;  // a template or a ConfigMap has changed since the last pass
  const model::ConfigMapFacts* config_maps = nullptr;
  bool may_have_unseen_jobs = false;  // a create that got no answer may yet land
};

// A plan names at most this many starts, or deletions, of each kind. The next pass names more.
inline constexpr std::size_t max_actions = 12;

struct Start {
  model::NodeId node = 0;
  model::StepIndex step = 0;
};

struct Deletion {
  enum class Kind : std::uint8_t {
    Cancel,   // deleted in the foreground, and the node waits until the job is gone
    Stray,    // a live job that no run wants; deleted only if unchanged, since the cache may lag
    CleanUp,  // a job that has ended, and is no longer to be kept
  };
  const model::Job* job = nullptr;
  Kind kind = Kind::Cancel;
};

struct WantedProbe {
  ProbeKey key;
  const model::Probe* probe = nullptr;
  const model::Job* job = nullptr;
};

// The planner's answer, which points into the inputs. An action that is not carried out is named again by the next
// pass.
struct Plan {
  std::vector<Start> starts;
  std::vector<Deletion> deletions;
  std::vector<model::NodeId> missing_jobs;     // nodes whose recorded job is not among the inputs
  std::vector<const model::Job*> unread_jobs;  // jobs that have ended, and whose pods have to be read
  std::vector<WantedProbe> probes;
  // Results to store in the cache. Unlike other actions, each is named only once.
  std::vector<model::StepResult> results;
  bool delete_flow = false;
  std::optional<model::Time> wake;
  std::int32_t live_jobs = 0;
  bool more_starts = false;  // more nodes could start than `starts` holds
  bool awaits_save = false;  // a start or a cancellation waits until the record is stored
  // The pass is incomplete, so there is no status to report yet. It waits for creates in flight or for the cause of a
  // failure, or it has reached max_work.
  bool deferred = false;

  std::vector<Change> changes;        // what the edit that this pass applied, or refused, does
  model::Errors errors;               // why the spec is not followed
  bool rejected = false;              // `errors` come from `updatePolicy: Reject`
  std::vector<model::NodeId> failed;  // nodes to whose failed attempt this pass applied the failure policy
  std::vector<std::pair<model::NodeId, model::Note>> failures;  // those nodes again, each with its cause
  std::vector<model::NodeId> stuck;  // nodes that have come to wait for approval, or whose job has a new cause to wait
  std::vector<model::Duration> wait_times;  // for metrics: how long each job that has begun to run had waited
  std::vector<model::Duration> run_times;   // for metrics: how long each job that has ended had run

  bool has_actions() const {
    return !starts.empty() || !deletions.empty() || !missing_jobs.empty() || !unread_jobs.empty() || !probes.empty() ||
           delete_flow || awaits_save || deferred;
  }
};

}  // namespace jobflow::plan
