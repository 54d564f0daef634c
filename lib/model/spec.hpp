// What a user asks for in a JobFlow.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/definition.hpp"
#include "model/job_kind.hpp"
#include "model/pipeline/items.hpp"
#include "model/pipeline/short_form.hpp"
#include "model/pipeline/sparse_text.hpp"

namespace jobflow::model {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;
using StepIndex = std::uint32_t;

inline constexpr std::size_t max_steps = 5000;

// The enumerators must stay in the order of their words in the CRD.
enum class When : std::uint8_t { Succeeded, Failed, Finished, Running };
enum class Quantifier : std::uint8_t { All, Any };
enum class UpdatePolicy : std::uint8_t { Rerun, KeepStarted, Reject };
enum class TemplatePolicy : std::uint8_t { Pin, Follow };
enum class RetainPolicy : std::uint8_t { Retain, Delete, DeleteSucceeded };
enum class FailureAction : std::uint8_t { Stop, Continue, Cancel };
enum class RuleAction : std::uint8_t { Retry, RetryUncounted, Fail, Ignore };

enum class PodPhase : std::uint8_t { Pending, Running, Succeeded, Failed, Unknown };

// In each kind of probe, an empty task name means every task.
struct TaskStatusProbe {
  std::string task;
  PodPhase phase = PodPhase::Running;
};

struct PortProbe {
  std::string task;
  std::uint16_t port = 0;
  bool http = false;  // if false, the probe passes as soon as a connection is accepted
  std::string path;
  std::string header_name;
  std::string header_value;
};

struct Probe {
  std::vector<TaskStatusProbe> statuses;
  std::vector<PortProbe> ports;
};

struct DependsOn {
  std::vector<std::string> targets;
  When when = When::Succeeded;
  Quantifier strategy = Quantifier::All;
  std::shared_ptr<const Probe> probe;  // null unless it lists a check
};

struct RetryPolicy {
  std::uint32_t limit = 0;
  Duration duration{};
  double factor = 1;
  Duration max_duration{};
};

struct SuccessPolicy {
  Quantifier quantifier = Quantifier::All;
  std::vector<std::string> targets;  // empty: every step
};

struct FailureRule {
  std::string name;                      // with its default filled in
  std::vector<std::string> targets;      // empty: all
  std::vector<std::string> reasons;      // empty: all
  std::vector<std::int32_t> exit_codes;  // empty: the exit code does not matter
  RuleAction action = RuleAction::Retry;
};

struct FailurePolicy {
  FailureAction action = FailureAction::Stop;
  std::vector<FailureRule> rules;
};

// Some CRDs make the API server add defaults to a step's patch. This lets the planner tell that from an edit.
struct PatchVariants {
  bool defaulted = false;            // the server may have added defaults to this patch
  std::vector<std::string> digests;  // what Definition::Part::Patch would be with each set of defaults
};

struct Step {
  std::string name;
  DependsOn depends_on;
  std::string template_name;  // with its default filled in; empty for an inline job. See flow_template_key().
  SparseText job;             // JSON text of the inline job or sub-flow, or of the job of a lone container
  JobKind job_kind = JobKind::Batch;
  bool runs_as_pod = false;  // not part of the definition, so changing it reruns nothing
  bool finally = false;
  bool needs_approval = false;
  std::uint32_t retry_failed = 0;  // the step's `retry` field, a counter that users raise to retry a failure
  SparseText patch;                // JSON text of patch.jobSpec as its user wrote it, or empty
  Definition definition;
  std::shared_ptr<const PatchVariants> patch_variants;  // null if there are none
  std::int64_t rerun = 0;
  RetryPolicy retry;   // the flow's retryPolicy, overridden by the step's own
  Duration timeout{};  // for this and the next two, zero means that it is not set
  Duration pending_timeout{};
  Duration cache_max_age{};
  SparseText pack_domain;
  Sparse<StepShortForm> short_form;
  std::shared_ptr<const ForEach> for_each;  // null unless it fans out

  bool is_sub_flow() const { return job_kind == JobKind::Flow; }
  bool fans_out() const { return for_each != nullptr; }
  bool has_cache() const { return cache_max_age != Duration::zero(); }
  // Whether the step may start while its targets are still running.
  bool overlaps_targets() const {
    return !depends_on.targets.empty() && (depends_on.when == When::Running || depends_on.probe != nullptr);
  }
};

struct FlowSpec {
  std::vector<Step> steps;
  RetainPolicy retain_policy = RetainPolicy::Retain;
  UpdatePolicy update_policy = UpdatePolicy::Rerun;
  TemplatePolicy template_policy = TemplatePolicy::Pin;
  bool suspend = false;
  bool stop = false;
  bool has_step_timeouts = false;
  Duration timeout{};  // zero: none
  std::optional<std::uint32_t> parallelism;
  std::optional<std::chrono::seconds> ttl;
  std::optional<Duration> history_keep_for;
  std::string managed_by;
  SuccessPolicy success;
  FailurePolicy failure;
  std::string pack_domain;
  Sparse<FlowShortForm> short_form;
};

}  // namespace jobflow::model
