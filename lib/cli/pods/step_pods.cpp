#include "cli/pods/step_pods.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <iterator>
#include <span>
#include <tuple>

#include "base/time.hpp"
#include "cli/cluster/flow_jobs.hpp"
#include "helper/report.hpp"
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
  const json::Value& end = ended || container.running ? at(state, "terminated") : at(status, "lastState", "terminated");
  container.failed = json::integer(at(end, "exitCode")).value_or(0) != 0;
  container.started = parse_time(json::text(at(state, ended ? "terminated" : "running", "startedAt")));
  // The helper puts an empty line before its own.
  const std::size_t report_lines = helper::lines_in_log(json::text(at(state, "terminated", "message")));
  container.report_lines = report_lines > 0 ? report_lines + 1 : 0;
  container.restarts = json::integer(at(status, "restartCount")).value_or(0);
  container.state = container.running ? "running" : json::text(at(state, ended ? "terminated" : "waiting", "reason"));
}

Pod read_pod(const model::JobKind& kind, const json::Value& object, const std::string& step) {
  Pod pod{.step = step,
          .name = std::string(json::text(at(object, "metadata", "name"))),
          .uid = std::string(json::text(at(object, "metadata", "uid"))),
          .phase = std::string(json::text(at(object, "status", "phase"))),
          .node = std::string(json::text(at(object, "spec", "nodeName"))),
          .default_container =
              std::string(json::text(at(object, "metadata", "annotations", "kubectl.kubernetes.io/default-container"))),
          .deleting = !at(object, "metadata", "deletionTimestamp").IsNull(),
          .failure = jobs::read_failed_pod(kind, object)};
  const auto add = [&](std::string_view specs, std::string_view statuses) {
    for (const json::Value& spec : json::items(at(object, "spec", specs))) {
      Container& container = pod.containers.emplace_back(Container{std::string(json::text(at(spec, "name")))});
      for (const json::Value& status : json::items(at(object, "status", statuses))) {
        if (json::text(at(status, "name")) == container.name) take_status(container, status);
      }
      container.is_helper = jobs::is_helper_container(container.name);
      container.init = specs == "initContainers";
      if (container.init && json::text(at(spec, "restartPolicy")) == "Always") container.failed = false;
    }
  };
  add("initContainers", "initContainerStatuses");
  add("containers", "containerStatuses");
  return pod;
}

void add_pods(Cluster& cluster, const model::JobKind& kind, std::span<const StepJob> jobs,
              std::map<std::string, std::vector<Pod>>& by_job) {
  std::vector<std::string_view> names;
  for (const StepJob& job : jobs) {
    const bool may_be = job.kind ? *job.kind == kind : kind->is_built_in && !by_job.contains(job.name);
    if (may_be) names.emplace_back(job.name);
  }
  if (names.empty()) return;
  const std::string selector = fmt::format("{} in ({})", kind->pod_job_label, fmt::join(names, ","));
  cluster.list(kube::with_query(kube::pods.collection(cluster.ns()), "labelSelector", selector),
               [&](const json::Value& pod) {
                 const jobs::Symptom owner = jobs::job_of_pod(kind, pod);
                 const auto job = std::ranges::find(jobs, owner.subject, &StepJob::name);
                 if (job == jobs.end() || (!job->uid.empty() && !owner.uid.empty() && owner.uid != job->uid)) return;
                 by_job[job->name].push_back(read_pod(kind, pod, job->step));
               });
}

// Null if no container has started.
const Container* main_container(const Pod& pod) {
  const Container* main = nullptr;
  for (const Container& each : pod.containers) {
    // Init containers run in turn, so the last that has started is the one at work.
    if (each.has_log && each.is_of_note() && (main == nullptr || main->init || each.name == pod.default_container))
      main = &each;
  }
  return main;
}

// Null if the pod has not failed, and neither has any of its containers.
const Container* failed_container(const Pod& pod) {
  if (pod.failure) {
    const auto named = std::ranges::find(pod.containers, pod.failure->container, &Container::name);
    return named != pod.containers.end() ? &*named : main_container(pod);
  }
  const auto failed = std::ranges::find_if(pod.containers, &Container::failed);
  return failed != pod.containers.end() ? &*failed : nullptr;
}

// Of the pods that have such a container, takes the first of those that rank highest.
template <class Rank>
std::optional<ContainerLog> best_log(std::span<const Pod> pods, const Container* (*container_of)(const Pod&),
                                     const Rank& rank) {
  std::optional<ContainerLog> best;
  for (const Pod& pod : pods) {
    const Container* container = container_of(pod);
    if (container != nullptr && (!best || rank(pod) > rank(*best->pod))) best = {&pod, container->name};
  }
  return best;
}

}  // namespace

StepJob job_of(const StepView& work) {
  // An edit can have changed the kind since, so it is named only where no search would find the right one.
  const bool is_named = work.is_sub_flow() || !work.kind->is_built_in;
  return {.step = work.name, .name = work.job, .kind = is_named ? std::optional(work.kind) : std::nullopt};
}

std::vector<Pod> list_pods(Cluster& cluster, const std::vector<StepJob>& jobs) {
  std::vector kinds(model::built_in_kinds().begin(), model::built_in_kinds().end());
  for (const StepJob& job : jobs) {
    if (job.kind && std::ranges::count(kinds, *job.kind) == 0) kinds.push_back(described(cluster, *job.kind));
  }
  std::erase_if(kinds, [](const model::JobKind& kind) { return kind->pod_job_label.empty(); });
  std::map<std::string, std::vector<Pod>> by_job;
  for (std::span<const StepJob> rest = jobs; !rest.empty();) {
    const auto some = rest.first(std::min(rest.size(), jobs_in_a_selector));
    rest = rest.subspan(some.size());
    for (const model::JobKind& kind : kinds) add_pods(cluster, kind, some, by_job);
  }
  std::vector<Pod> pods;
  for (const StepJob& job : jobs) std::ranges::move(by_job[job.name], std::back_inserter(pods));
  return pods;
}

std::optional<ContainerLog> failed_log(std::span<const Pod> pods) {
  // As the operator does for the step's message, this takes the last failure. A job that fails deletes its other pods,
  // which then fail too, so those count only if they were disrupted.
  return best_log(pods, failed_container, [](const Pod& pod) {
    const bool killed = pod.deleting && (!pod.failure || pod.failure->facts.cause != model::failure::disrupted);
    return std::tuple(!killed, pod.failure ? pod.failure->time : model::Time(), &pod);
  });
}

std::optional<ContainerLog> main_log(std::span<const Pod> pods) {
  return best_log(pods, main_container, [](const Pod& pod) { return !pod.failure && !pod.deleting; });
}

kube::Request log_request(const Cluster& cluster, const Pod& pod, const std::string& container) {
  return {.target = kube::with_query(kube::pods.object(cluster.ns(), pod.name, "log"), "container", container),
          .accept = "*/*",
          .timeout = cluster.timeout_or(Duration::zero())};
}

}  // namespace jobflow::cli
