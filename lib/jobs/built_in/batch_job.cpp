// Kubernetes' own batch/v1 Job.
#include <fmt/core.h>

#include <algorithm>

#include "jobs/built_in/fields.hpp"
#include "jobs/built_in/kind.hpp"
#include "jobs/keys.hpp"
#include "model/names.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// An Indexed Job puts its name and the index into each pod's host name.
NameRules name_rules(const model::JobKind& /*kind*/, const json::Value& spec) {
  if (json::text(at(spec, "completionMode")) != "Indexed") return {.suffix_length = random_suffix_length};
  return {.suffix_length = index_suffix_length(count(at(spec, "completions"))) + random_suffix_length, .no_dots = true};
}

std::vector<json::Value*> pod_templates(const model::JobKind& /*kind*/, json::Value& spec) {
  if (json::Value* pod = find_object(spec, {"template"})) return {pod};
  return {};
}

std::string_view failure_reason(const json::Value& condition) {
  const auto* known = std::ranges::find(model::failure::reasons, json::text(at(condition, "reason")));
  return known == model::failure::reasons.end() ? model::failure::other : *known;
}

bool has_started(const json::Value& status) {
  return count(at(status, "ready"), count(at(status, "active"))) > 0 || count(at(status, "succeeded")) > 0;
}

model::PodReadiness readiness(const json::Value& spec, const json::Value& status) {
  const std::int64_t active = count(at(status, "active"));
  // Without `completions`, no pod is replaced once one has succeeded.
  const std::int64_t succeeded = count(at(status, "succeeded"));
  const std::int64_t left = count(at(spec, "completions"), succeeded == 0 ? pods_at_once(spec) : 0) - succeeded;
  if (active < std::min<std::int64_t>(pods_at_once(spec), left)) return model::PodReadiness::Missing;
  return count(at(status, "ready"), active) < active ? model::PodReadiness::Starting : model::PodReadiness::Ready;
}

// A deadline could still fail the job after its pod has succeeded, and another controller may have other rules.
bool is_decided_by_pod(const json::Value& object) {
  const json::Value& spec = at(object, "spec");
  return pods_at_once(spec) == 1 && count(at(spec, "completions"), 1) == 1 && at(spec, "successPolicy").IsNull() &&
         at(spec, "activeDeadlineSeconds").IsNull() && at(spec, "managedBy").IsNull() &&
         count(at(object, "status", "terminating")) == 0 && true_condition(object, "FailureTarget") == nullptr;
}

// Kubernetes' own controller keeps a pod until it has counted it, so an unbroken watch shows its end. The pods of
// another controller may be in another cluster, and a manual selector leaves out the label with the job's name.
bool has_watched_pods(const json::Value& spec, const json::Value& status) {
  return count(at(status, "active")) > 0 && at(status, "uncountedTerminatedPods").IsObject() &&
         at(spec, "managedBy").IsNull() && !json::is_true(at(spec, "manualSelector")) &&
         !at(at(spec, "template", "metadata", "labels"), model::key::step).IsNull();
}

bool has_counted_success(const json::Value& status) {
  return count(at(status, "succeeded")) > 0 || !json::items(at(status, "uncountedTerminatedPods", "succeeded")).empty();
}

void read_state(const json::Value& object, model::Job& job) {
  const json::Value& spec = at(object, "spec");
  const json::Value& status = at(object, "status");
  const json::Value& annotations = at(object, "metadata", "annotations");
  job.tasks.push_back({.name = read_name(at(annotations, key::task)), .pods = pods_at_once(spec)});
  job.may_succeed_early = !at(spec, "successPolicy").IsNull();
  job.is_decided_by_pod = is_decided_by_pod(object);
  job.had_watched_pods = has_watched_pods(spec, status);
  if (const json::Value* complete = true_condition(object, "Complete")) {
    set_phase(job, model::JobPhase::Succeeded, at(*complete, "lastTransitionTime"));
  } else if (const json::Value* failed = true_condition(object, "Failed")) {
    set_phase(job, model::JobPhase::Failed, at(*failed, "lastTransitionTime"));
    job.note = model::Sparse(note_from(failure_reason(*failed), *failed));
  } else if (job.is_decided_by_pod && has_counted_success(status)) {
    set_phase(job, model::JobPhase::Succeeded);
  } else if (json::is_true(at(spec, "suspend"))) {
    set_phase(job, model::JobPhase::Pending);
    job.note = model::Sparse(suspension_note(object));
    job.in_queue = true;
  } else {
    set_phase(job, has_started(status) ? model::JobPhase::Running : model::JobPhase::Pending);
    job.pods = readiness(spec, status);
    if (const std::uint32_t pods = count(at(status, "failed")); pods != 0) {
      job.note = model::Sparse(model::Note{"PodsFailed", fmt::format("{} of the job's pods failed", pods)});
    } else if (const std::string plugins = read_name(at(annotations, key::dropped_plugins)); !plugins.empty()) {
      job.note = model::Sparse(
          model::Note{"PluginsDropped", "without Volcano, the pod lacks what these plugins would add: " + plugins});
    }
  }
}

}  // namespace

const Kind batch_job = {
    .name_rules = name_rules,
    .pod_templates = pod_templates,
    .read_state = read_state,
};

}  // namespace jobflow::jobs
