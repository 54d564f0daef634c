#include "controller/probe/probes.hpp"

#include <algorithm>
#include <utility>

#include "base/digest.hpp"
#include "base/log.hpp"

namespace jobflow::controller {
namespace {

constexpr Duration check_interval = std::chrono::seconds(1);
// docs/reference/limits.md states these.
constexpr kube::FairShare::Limits socket_limits{.per_user = 16, .per_namespace = 32, .shared = 64, .most = 128};

// A pod that has succeeded has run, and would otherwise hold the probe back until its whole job ended.
bool has_reached(std::optional<model::PodPhase> phase, model::PodPhase wanted) {
  return phase == wanted || (wanted == model::PodPhase::Running && phase == model::PodPhase::Succeeded);
}

}  // namespace

ProbeSources::ProbeSources(const Context& context, net::NetworkProbe& prober)
    : network(prober),
      sockets(socket_limits, [this](const FlowKey& key) { flows.at(key)->run_soon(); }),
      context_(context) {}

std::shared_ptr<PodCache> ProbeSources::pods(const model::JobKind& kind, const std::string& ns) {
  if (auto cache = caches_[{kind, ns}].lock()) return cache;
  std::erase_if(caches_, [](const auto& entry) { return entry.second.expired(); });
  auto cache = std::make_shared<PodCache>(context_, kind, ns);
  caches_[{kind, ns}] = cache;
  return cache;
}

FlowProbes::FlowProbes(const FlowContext& context, ProbeSources& sources) : context_(context), sources_(sources) {
  sources.flows[context.key()] = this;
}

FlowProbes::~FlowProbes() {
  sources_.sockets.leave(context_.key());
  sources_.flows.erase(context_.key());
}

std::set<plan::ProbeKey> FlowProbes::passing(std::span<const plan::WantedProbe> wanted) {
  // These keep the watches open until it is known which are still needed.
  const auto pods_before = std::exchange(pods_, {});
  std::set<plan::ProbeKey> keys;
  for (const auto& [key, probe, job] : wanted) {
    if (passes(*probe, *job)) keys.insert(key);
  }
  for (auto check = checks_.begin(); check != checks_.end();) {
    check = std::exchange(check->second.wanted, false) ? std::next(check) : checks_.erase(check);
  }
  run_due();
  return keys;
}

// It stops at the first check that fails, so that a probe of many dead pods and ports needs only one socket.
bool FlowProbes::passes(const model::Probe& probe, const model::Job& job) {
  const auto on_every_task = [&](const auto& check) {
    return std::ranges::all_of(
        job.tasks, [&](const model::Task& task) { return !task.answers_to(check.task) || passes(check, job, task); });
  };
  return std::ranges::all_of(probe.statuses, on_every_task) && std::ranges::all_of(probe.ports, on_every_task);
}

std::vector<const ProbedPod*> FlowProbes::pods_of(const model::Job& job, const model::Task& task) {
  if (job.kind->pod_job_label.empty()) return {};
  std::shared_ptr<PodCache>& cache = pods_[job.kind];
  if (!cache) cache = sources_.pods(job.kind, context_.flow.meta.ns);
  const bool has_one_task = job.kind->pod_task_label.empty();
  std::vector<const ProbedPod*> pods;
  for (const auto& [name, pod] : cache->of(job.name, context_.key())) {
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
    for (const ProbedPod* pod : pods_of(job, task)) reached += has_reached(pod->phase, probe.phase) ? 1 : 0;
  }
  return reached >= task.pods;
}

bool FlowProbes::passes(const model::PortProbe& probe, const model::Job& job, const model::Task& task) {
  std::size_t answering = 0;
  for (const ProbedPod* pod : pods_of(job, task)) {
    if (pod->phase != model::PodPhase::Running || pod->ip.empty()) continue;
    if (!answers(probe, *pod)) return false;
    ++answering;
  }
  return answering >= task.pods;
}

bool FlowProbes::answers(const model::PortProbe& probe, const ProbedPod& pod) {
  const std::string request = fmt::format("{}\n{}\n{}", probe.path, probe.header_name, probe.header_value);
  const auto [entry, is_new] =
      checks_.try_emplace(fmt::format("{} {} {} {} {}", pod.uid, pod.ip, probe.port, probe.http, digest(request, 20)));
  Check& check = entry->second;
  check.wanted = true;
  if (is_new) {
    check.endpoint = {pod.ip, probe.port};
    if (probe.http) check.endpoint.http = net::HttpCheck{probe.path, probe.header_name, probe.header_value};
    due_.push_back(entry->first);
  }
  return check.passed;
}

void FlowProbes::run_soon() {
  turn_ = context_.shared.loop.after(Duration::zero(), [this] { run_due(); });
}

void FlowProbes::run_due() {
  for (; !due_.empty(); due_.pop_front()) {
    const auto found = checks_.find(due_.front());
    if (found == checks_.end() || found->second.passed || found->second.socket) continue;
    Check& check = found->second;
    check.socket = context_.take(sources_.sockets);
    if (!check.socket) break;
    check.pending = sources_.network.check(
        check.endpoint, [this, key = found->first](const std::string& failure) { on_result(key, failure); });
  }
  sources_.sockets.pass_turn(context_.key());
}

void FlowProbes::on_result(const std::string& key, const std::string& failure) {
  Check& check = checks_.at(key);
  check.socket.reset();
  check.passed = failure.empty();
  if (check.passed) {
    check.endpoint = {};
    return context_.wake();
  }
  log::debug("{}: probe of {} port {}: {}", context_.name(), check.endpoint.ip, check.endpoint.port, failure);
  check.pending = context_.shared.loop.after(check_interval, [this, key] {
    due_.push_back(key);
    run_due();
  });
}

}  // namespace jobflow::controller
