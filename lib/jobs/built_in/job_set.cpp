// The JobSet of jobset.x-k8s.io.
#include <algorithm>
#include <limits>

#include "jobs/built_in/fields.hpp"
#include "jobs/built_in/kind.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

std::uint32_t replicas(const json::Value& replicated_job) {
  return count(at(replicated_job, "replicas"), 1);
}

// A label holds <set>-<replicated job>-<job index>-<pod index>.<subdomain>, and the subdomain defaults to <set>.
std::size_t coordinator_suffix_length(const json::Value& spec) {
  const json::Value& coordinator = at(spec, "coordinator");
  if (!coordinator.IsObject()) return 0;
  const std::string_view subdomain = json::text(at(spec, "network", "subdomain"));
  const std::size_t fixed = 1 + json::text(at(coordinator, "replicatedJob")).size() +
                            index_suffix_length(count(at(coordinator, "jobIndex")) + 1) +
                            index_suffix_length(count(at(coordinator, "podIndex")) + 1) + 1 + subdomain.size();
  return subdomain.empty() ? (max_pod_name_length + fixed + 1) / 2 : fixed;
}

// Pods are named <set>-<replicated job>-<job index>-<pod index>-xxxxx, and claims <template>-<set>.
NameRules name_rules_of_set(const model::JobKind& /*kind*/, const json::Value& spec) {
  NameRules rules{.suffix_length = coordinator_suffix_length(spec), .no_dots = true, .starts_with_letter = true};
  for (const json::Value& policy : json::items(at(spec, "volumeClaimPolicies"))) {
    for (const json::Value& claim : json::items(at(policy, "templates"))) {
      rules.suffix_length = std::max(rules.suffix_length, 1 + json::text(at(claim, "metadata", "name")).size());
    }
  }
  for (const json::Value& replicated : json::items(at(spec, "replicatedJobs"))) {
    const json::Value& job = at(replicated, "template", "spec");
    const std::uint32_t pods = count(at(job, "completions"), count(at(job, "parallelism"), 1));
    const std::size_t suffix = 1 + json::text(at(replicated, "name")).size() +
                               index_suffix_length(replicas(replicated)) + index_suffix_length(pods) +
                               random_suffix_length;
    rules.suffix_length = std::max(rules.suffix_length, suffix);
  }
  return rules;
}

std::vector<json::Value*> pod_templates_of_set(const model::JobKind& /*kind*/, json::Value& spec) {
  std::vector<json::Value*> pods;
  if (json::Value* replicated_jobs = json::find(spec, "replicatedJobs")) {
    for (json::Value& replicated : json::items(*replicated_jobs)) {
      if (json::Value* pod = find_object(replicated, {"template", "spec", "template"})) pods.push_back(pod);
    }
  }
  return pods;
}

model::Task read_task(const json::Value& replicated) {
  const std::uint64_t pods = std::uint64_t{replicas(replicated)} * pods_at_once(at(replicated, "template", "spec"));
  return {.name = read_name(at(replicated, "name")),
          .pods = static_cast<std::uint32_t>(std::min<std::uint64_t>(pods, std::numeric_limits<std::int32_t>::max()))};
}

bool has_started_jobs(const json::Value& status) {
  return std::ranges::any_of(json::items(at(status, "replicatedJobsStatus")), [](const json::Value& jobs) {
    return count(at(jobs, "ready")) > 0 || count(at(jobs, "succeeded")) > 0;
  });
}

// Its status counts Jobs, and a Job is active once it has a pod.
model::PodReadiness readiness_of_jobs(const json::Value& spec, const json::Value& status) {
  std::int64_t unfinished = 0;
  std::int64_t active = 0;
  std::int64_t ready = 0;
  for (const json::Value& replicated : json::items(at(spec, "replicatedJobs"))) unfinished += replicas(replicated);
  for (const json::Value& jobs : json::items(at(status, "replicatedJobsStatus"))) {
    unfinished -= count(at(jobs, "succeeded"));
    active += count(at(jobs, "active"));
    ready += count(at(jobs, "ready"));
  }
  if (ready >= unfinished) return model::PodReadiness::Ready;
  return active < unfinished ? model::PodReadiness::Missing : model::PodReadiness::Starting;
}

void read_state_of_set(const json::Value& object, model::Job& job) {
  const json::Value& spec = at(object, "spec");
  const json::Value& status = at(object, "status");
  for (const json::Value& replicated : tasks_to_read(at(spec, "replicatedJobs"))) {
    job.tasks.push_back(read_task(replicated));
  }
  job.may_succeed_early = !at(spec, "successPolicy", "targetReplicatedJobs").IsNull() ||
                          json::text(at(spec, "successPolicy", "operator")) == "Any";
  job.restarts = count(at(status, "restarts"));
  if (const json::Value* completed = true_condition(object, "Completed")) {
    set_phase(job, model::JobPhase::Succeeded, at(*completed, "lastTransitionTime"));
  } else if (const json::Value* failed = true_condition(object, "Failed")) {
    set_phase(job, model::JobPhase::Failed, at(*failed, "lastTransitionTime"));
    job.note = model::Sparse(note_from(model::failure::other, *failed));
  } else if (json::is_true(at(spec, "suspend"))) {
    set_phase(job, model::JobPhase::Pending);
    job.note = model::Sparse(suspension_note(object));
    job.in_queue = true;
  } else {
    set_phase(job, has_started_jobs(status) ? model::JobPhase::Running : model::JobPhase::Pending);
    job.pods = readiness_of_jobs(spec, status);
  }
}

}  // namespace

const Kind job_set = {
    .name_rules = name_rules_of_set,
    .pod_templates = pod_templates_of_set,
    .read_state = read_state_of_set,
};

}  // namespace jobflow::jobs
