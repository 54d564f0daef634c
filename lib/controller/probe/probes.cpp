#include "controller/probe/probes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"

namespace jobflow::controller {
namespace {

constexpr Duration check_interval = std::chrono::seconds(1);

bool names(std::string_view wanted, const model::Task& task) {
  return wanted.empty() || task.name.empty() || wanted == task.name;
}

// A pod that has succeeded has run, and would otherwise hold the probe back until its whole job ended.
bool has_reached(std::optional<model::PodPhase> phase, model::PodPhase wanted) {
  return phase == wanted || (wanted == model::PodPhase::Running && phase == model::PodPhase::Succeeded);
}

}  // namespace

std::shared_ptr<PodCache> ProbeSources::pods(model::JobKind kind, const std::string& ns) {
  if (auto cache = caches_[{kind, ns}].lock()) return cache;
  std::erase_if(caches_, [](const auto& entry) { return entry.second.expired(); });
  auto cache = std::make_shared<PodCache>(context, kind, ns);
  caches_[{kind, ns}] = cache;
  return cache;
}

plan::Probed FlowProbes::ask(const model::Probe& probe, const model::Job& target) {
  bool applies = false;
  bool passing = true;
  const auto check_each = [&](const auto& checks) {
    for (const auto& check : checks) {
      for (const model::Task& task : target.tasks) {
        if (!names(check.task, task) || task.pods == 0) continue;
        applies = true;
        passing = passes(check, target, task) && passing;
      }
    }
  };
  check_each(probe.statuses);
  check_each(probe.ports);
  if (!applies) return plan::Probed::NotApplicable;
  return passing ? plan::Probed::Passing : plan::Probed::Failing;
}

bool FlowProbes::end_pass() {
  pods_of_last_pass_ = std::exchange(pods_, {});
  for (auto check = checks_.begin(); check != checks_.end();) {
    check = std::exchange(check->second.asked, false) ? std::next(check) : checks_.erase(check);
  }
  return !pods_of_last_pass_.empty();
}

std::vector<const Pod*> FlowProbes::pods_of(const model::Job& job, const model::Task& task) {
  std::shared_ptr<PodCache>& cache = pods_[job.kind];
  if (!cache) cache = sources_.pods(job.kind, ns_);
  const bool has_one_task = jobs::info(job.kind).pod_task_label.empty();
  std::vector<const Pod*> pods;
  for (const auto& [name, pod] : cache->of(job.name, owner_)) {
    if ((pod.job_uid.empty() || pod.job_uid == job.uid) && (has_one_task || pod.task == task.name))
      pods.push_back(&pod);
  }
  return pods;
}

bool FlowProbes::passes(const model::TaskStatusProbe& probe, const model::Job& job, const model::Task& task) {
  std::size_t reached = 0;
  if (job.kind == model::JobKind::Volcano) {
    for (std::size_t phase = 0; phase < task.pods_by_phase.size(); ++phase) {
      if (has_reached(static_cast<model::PodPhase>(phase), probe.phase)) reached += task.pods_by_phase.at(phase);
    }
  } else {
    for (const Pod* pod : pods_of(job, task)) reached += has_reached(pod->phase, probe.phase) ? 1 : 0;
  }
  return reached >= task.pods;
}

// One pod at a time, so that a task of many dead pods holds one socket.
bool FlowProbes::passes(const model::PortProbe& probe, const model::Job& job, const model::Task& task) {
  std::size_t answering = 0;
  for (const Pod* pod : pods_of(job, task)) {
    if (pod->phase != model::PodPhase::Running || pod->ip.empty()) continue;
    if (!answers(probe, *pod)) return false;
    ++answering;
  }
  return answering >= task.pods;
}

bool FlowProbes::answers(const model::PortProbe& probe, const Pod& pod) {
  const auto [entry, is_new] =
      checks_.try_emplace(fmt::format("{} {} {} {} {}\n{}\n{}", pod.uid, pod.ip, probe.port, probe.http, probe.path,
                                      probe.header_name, probe.header_value));
  Check& check = entry->second;
  check.asked = true;
  if (is_new) {
    check.endpoint = {pod.ip, probe.port};
    if (probe.http) check.endpoint.http = net::HttpCheck{probe.path, probe.header_name, probe.header_value};
    run(check);
  }
  return check.passed;
}

void FlowProbes::run(Check& check) {
  check.pending = sources_.network.check(check.endpoint, [this, &check](const std::string& failure) {
    check.passed = failure.empty();
    if (check.passed) return sources_.context.wake(owner_);
    log::debug("{}: probe of {} port {}: {}", ns_, check.endpoint.ip, check.endpoint.port, failure);
    check.pending = sources_.context.loop.after(check_interval, [this, &check] { run(check); });
  });
}

}  // namespace jobflow::controller
