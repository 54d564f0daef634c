#include "cli/pods/step_pods.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <iterator>
#include <span>

#include "base/time.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

using json::at;

constexpr std::size_t jobs_in_a_selector = 100;

void take_status(Container& container, const json::Value& status) {
  const json::Value& state = at(status, "state");
  const bool ended = at(state, "terminated").IsObject();
  container.running = at(state, "running").IsObject();
  // While a container waits to restart, the kubelet serves the log of its last run.
  container.has_log = container.running || ended || at(status, "lastState", "terminated").IsObject();
  container.started = parse_time(json::text(at(state, ended ? "terminated" : "running", "startedAt")));
  container.restarts = json::integer(at(status, "restartCount")).value_or(0);
  container.state = container.running ? "running" : json::text(at(state, ended ? "terminated" : "waiting", "reason"));
}

Pod read_pod(model::JobKind kind, const json::Value& object, const std::string& step) {
  Pod pod{.step = step,
          .name = std::string(json::text(at(object, "metadata", "name"))),
          .uid = std::string(json::text(at(object, "metadata", "uid"))),
          .phase = std::string(json::text(at(object, "status", "phase"))),
          .node = std::string(json::text(at(object, "spec", "nodeName"))),
          .failure = jobs::read_failed_pod(kind, object)};
  const auto add = [&](std::string_view specs, std::string_view statuses) {
    for (const json::Value& spec : json::items(at(object, "spec", specs))) {
      Container& container = pod.containers.emplace_back(Container{std::string(json::text(at(spec, "name")))});
      for (const json::Value& status : json::items(at(object, "status", statuses))) {
        if (json::text(at(status, "name")) == container.name) take_status(container, status);
      }
    }
  };
  add("initContainers", "initContainerStatuses");
  add("containers", "containerStatuses");
  return pod;
}

void add_pods(Cluster& cluster, model::JobKind kind, std::span<const StepJob> jobs,
              std::map<std::string, std::vector<Pod>>& by_job) {
  std::vector<std::string_view> names;
  for (const StepJob& job : jobs) {
    if (job.kind.value_or(kind) == kind) names.emplace_back(job.name);
  }
  if (names.empty()) return;
  const std::string selector = fmt::format("{} in ({})", jobs::info(kind).pod_job_label, fmt::join(names, ","));
  cluster.list(kube::with_query(kube::pods.collection(cluster.ns()), "labelSelector", selector),
               [&](const json::Value& pod) {
                 const jobs::Symptom owner = jobs::job_of_pod(kind, pod);
                 const auto job = std::ranges::find(jobs, owner.subject, &StepJob::name);
                 if (job == jobs.end() || (!job->uid.empty() && !owner.uid.empty() && owner.uid != job->uid)) return;
                 by_job[job->name].push_back(read_pod(kind, pod, job->step));
               });
}

}  // namespace

std::vector<Pod> list_pods(Cluster& cluster, const std::vector<StepJob>& jobs) {
  std::map<std::string, std::vector<Pod>> by_job;
  for (std::span<const StepJob> rest = jobs; !rest.empty();) {
    const auto some = rest.first(std::min(rest.size(), jobs_in_a_selector));
    rest = rest.subspan(some.size());
    for (const model::JobKind kind : jobs::all_kinds) add_pods(cluster, kind, some, by_job);
  }
  std::vector<Pod> pods;
  for (const StepJob& job : jobs) std::ranges::move(by_job[job.name], std::back_inserter(pods));
  return pods;
}

kube::Request log_request(const Cluster& cluster, const Pod& pod, const std::string& container) {
  return {.target = kube::with_query(kube::pods.object(cluster.ns(), pod.name, "log"), "container", container),
          .accept = "*/*",
          .timeout = cluster.timeout_or(Duration::zero())};
}

}  // namespace jobflow::cli
