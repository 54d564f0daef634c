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

// The answer of the store of results.
struct Lookup {
  std::optional<model::StepResult> found;
  model::Time time;
};

// What the controller is doing about a node's next job. The record has no need of it.
struct Launch {
  enum class State : std::uint8_t {
    Idle,
    AwaitingPods,  // those of the previous job may still be running
    LookingUp,     // a stored result may take the job's place
    AwaitingLock,  // it takes no slot meanwhile
    Creating,      // the job is asked for, and not yet known to exist
    Blocked,       // until the spec, a template or the served kinds change
    Refused,       // until `retry_at`
    Unusable,      // a value that a step gave cannot stand in its job, so the attempt fails without one
  };
  State state = State::Idle;
  bool previous_pods_stopped = false;
  model::Attempt attempt = 0;
  model::Time retry_at;
  std::uint32_t refusals = 0;
  model::Sparse<model::Note> cause;  // of Unusable and AwaitingLock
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
  bool jobs_known = true;              // else every recorded job is taken to exist
  const Findings* findings = nullptr;  // their nodes are among `changed`. Without them no pod is waited for.
  const model::TemplateDigests* templates = nullptr;  // of the flow's namespace. Without them the record's facts stand.
  bool templates_changed = false;                     // since the last pass. So if a ConfigMap has.
  const model::ConfigMapFacts* config_maps = nullptr;
};

// A plan names at most this many starts, or deletions, of each kind. The next pass names more.
inline constexpr std::size_t max_actions = 12;

struct Start {
  model::NodeId node = 0;
  model::StepIndex step = 0;
};

struct Deletion {
  enum class Kind : std::uint8_t {
    Cancel,   // in the foreground: the node waits until the job is gone
    Stray,    // a live job that no run wants. Only as last seen, in case that sight is old.
    CleanUp,  // it has ended
  };
  const model::Job* job = nullptr;
  Kind kind = Kind::Cancel;
};

struct WantedProbe {
  ProbeKey key;
  const model::Probe* probe = nullptr;
  const model::Job* job = nullptr;
};

// Points into the inputs. An action that is not carried out is named again by the next pass.
struct Plan {
  std::vector<Start> starts;
  std::vector<Deletion> deletions;
  std::vector<model::NodeId> missing_jobs;     // nodes whose recorded job is not among the inputs
  std::vector<const model::Job*> unread_jobs;  // that have ended, and whose pods have to be read
  std::vector<WantedProbe> probes;
  std::vector<model::StepResult> results;  // to store. Unlike other actions, each is named only once.
  bool delete_flow = false;
  std::optional<model::Time> wake;
  bool more_starts = false;  // than `starts` holds
  bool awaits_save = false;  // a start or a cancellation waits until the record is stored
  // It waits for creates in flight or the cause of a failure, or has worked enough, so there is nothing to report yet.
  bool deferred = false;

  std::vector<Change> changes;        // of an edit that this pass applied, or would have
  model::Errors errors;               // why the spec is not followed
  bool rejected = false;              // they come from `updatePolicy: Reject`
  std::vector<model::NodeId> failed;  // nodes to whose failed attempt this pass applied the failure policy
  std::vector<std::pair<model::NodeId, model::Note>> failures;  // the same, each with its cause
  std::vector<model::NodeId> stuck;  // nodes that have come to wait for approval, or whose job has a new cause to wait
  std::vector<model::Duration> wait_times;  // of jobs that have begun to run
  std::vector<model::Duration> run_times;   // of those that have ended

  bool has_actions() const {
    return !starts.empty() || !deletions.empty() || !missing_jobs.empty() || !unread_jobs.empty() || !probes.empty() ||
           delete_flow || awaits_save || deferred;
  }
};

}  // namespace jobflow::plan
