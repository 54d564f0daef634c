#include "validate/inline_jobs/check_job_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "model/job.hpp"
#include "validate/inline_jobs/pod_counts.hpp"
#include "validate/spec/read_policies.hpp"

namespace jobflow::validate {
namespace {

// The operator shortens the JobSet's own name as far as this, to leave room for what JobSet appends.
constexpr std::size_t shortest_set_name = 10;
// Those of a batch/v1 Job come first.
constexpr auto job_failure_reasons = std::span(model::failure::reasons).first<5>();

struct ReplicatedJob {
  std::int64_t replicas = 1;
  PodCounts pods;
};
using ReplicatedJobs = std::unordered_map<std::string_view, ReplicatedJob>;

// Reports at `field` if a generated name that has `rest` besides the JobSet's names cannot fit.
void check_room(const Field& field, std::string_view what, std::string_view rest, std::size_t set_names = 1) {
  const std::size_t length = set_names * shortest_set_name + rest.size();
  if (length <= max_label_length) return;
  field.report(model::ErrorType::Invalid,
               fmt::format("{} would have {} characters, and may have at most {}", what, length, max_label_length));
}

std::int64_t last_index(std::int64_t count) {
  return std::max<std::int64_t>(count - 1, 0);
}

void check_reference(const Field& name, const ReplicatedJobs& jobs, std::string_view detail = {}) {
  if (const auto text = name.text(); text && !jobs.contains(*text)) name.report(model::ErrorType::NotFound, detail);
}

void add_replicated_job(const Field& field, ReplicatedJobs& jobs) {
  const ReplicatedJob job{.replicas = field.object()["replicas"].integer(0).value_or(1),
                          .pods = read_pod_counts(field["template"].object()["spec"].object())};
  if (job.replicas * job.pods.parallelism > max_int32) {
    field["replicas"].report(model::ErrorType::Invalid, fmt::format("times parallelism may not exceed {}", max_int32));
  }
  if (!field["groupName"].empty()) field["groupName"].text(syntax::service_name);
  for (const Field& dependency : field["dependsOn"].items()) {
    check_reference(dependency.object()["name"].required(), jobs, "must be a replicated job that is listed earlier");
  }

  const Field name = field["name"].required();
  if (const auto text = name.text(syntax::dns_label)) {
    const std::int64_t last_pod = last_index(job.pods.completions.value_or(job.pods.parallelism));
    check_room(name, "the names of its pods",
               fmt::format("-{}-{}-{}-xxxxx", *text, last_index(job.replicas), last_pod));
  }
  if (name.value().IsString() && !jobs.emplace(json::text(name.value()), job).second)
    name.report(model::ErrorType::Duplicate);
}

void check_policies(const Field& spec, const ReplicatedJobs& jobs) {
  const auto check_targets = [&](const Field& owner) {
    for (const Field& target : owner.object()["targetReplicatedJobs"].items()) check_reference(target, jobs);
  };
  check_targets(spec["successPolicy"]);
  RuleNames names;
  for (const Field& rule : spec["failurePolicy"].object()["rules"].items()) {
    names.read_next(rule["name"]);
    check_targets(rule);
    for (const Field& reason : rule["onJobFailureReasons"].items()) reason.one_of(job_failure_reasons);
  }
}

void check_startup_order(const Field& spec) {
  const Field order = spec["startupPolicy"].object()["startupPolicyOrder"];
  const auto depends = [](const json::Value& job) { return !json::at(job, "dependsOn").IsNull(); };
  if (order.text() == "InOrder" && std::ranges::any_of(json::items(spec["replicatedJobs"].value()), depends)) {
    order.report(model::ErrorType::Forbidden, "may not be InOrder while a replicated job has dependsOn");
  }
}

std::int64_t read_index(const Field& field, std::int64_t count, std::string_view counted_by) {
  const std::int64_t index = field.integer(0).value_or(0);
  if (index >= count)
    field.report(model::ErrorType::Invalid, fmt::format("must be less than {}, {}", counted_by, count));
  return index;
}

void check_coordinator(const Field& coordinator, const ReplicatedJobs& jobs, std::string_view subdomain) {
  if (!coordinator.object().present()) return;
  const Field name = coordinator["replicatedJob"].required();
  check_reference(name, jobs);
  const auto found = jobs.find(json::text(name.value()));
  if (found == jobs.end()) return;

  const ReplicatedJob& job = found->second;
  const std::int64_t job_index = read_index(coordinator["jobIndex"], job.replicas, "the replicated job's replicas");
  if (!job.pods.indexed.value_or(true) || !job.pods.completions) {
    name.report(model::ErrorType::Invalid, "must have completionMode: Indexed, and completions");
    return;
  }
  const std::int64_t pod_index = read_index(coordinator["podIndex"], *job.pods.completions, "its job's completions");
  // JobSet puts the address in a label. Without a subdomain, it holds the JobSet's name twice.
  check_room(name, "the coordinator's address",
             fmt::format("-{}-{}-{}.{}", found->first, job_index, pod_index, subdomain), subdomain.empty() ? 2 : 1);
}

}  // namespace

void check_job_set(const Field& spec) {
  ReplicatedJobs jobs;
  for (const Field& field : spec["replicatedJobs"].items()) add_replicated_job(field, jobs);
  check_policies(spec, jobs);
  check_startup_order(spec);
  const Field subdomain = spec["network"].object()["subdomain"];
  check_coordinator(spec["coordinator"], jobs,
                    subdomain.empty() ? "" : subdomain.text(syntax::service_name).value_or(""));
  spec["managedBy"].text(syntax::prefixed_path, max_label_length);
  spec["ttlSecondsAfterFinished"].integer(0);
}

}  // namespace jobflow::validate
