#include "controller/act/previous_pods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "controller/act/job_pods.hpp"

namespace jobflow::controller {
namespace {

constexpr Duration longest_poll_interval = std::chrono::seconds(5);

// A batch/v1 Job ends only once its pods have, a bare pod is its own, and a child flow waits for its jobs.
bool leaves_no_pods(const model::Job& job) {
  if (job.kind == model::JobKind::Flow) return job.ended() || job.presence == model::Presence::Present;
  const bool ends_with_pods = job.kind == model::JobKind::Batch || job.kind == model::JobKind::Pod;
  return (ends_with_pods && job.ended()) || job.kind->pod_job_label.empty();
}

std::string unstopped_pods(std::string_view ns, const model::JobKind& kind, std::string_view job) {
  return kind == model::JobKind::Flow
             ? pods_with_label(ns, model::key::created_by_flow, fmt::format("{}.{}", ns, job), pods_not_stopped, 1)
             : pods_of_job(ns, kind, job, pods_not_stopped, 1);
}

model::Note cannot_look(std::string_view job, const kube::Response& refusal) {
  return {"WaitingForPreviousJob",
          fmt::format("Cannot see whether the pods of job {} have stopped: {}", job, refusal.message())};
}

}  // namespace

bool PreviousPods::have_stopped(const model::NodeRecord& node, const model::JobTable& jobs) {
  const plan::Launch* launch = launches_.find(node.id, node.attempt + 1);
  if (node.job.empty() || (launch != nullptr && launch->previous_pods_stopped)) return true;

  Wait wait{node.id, node.attempt + 1, node.job};
  for (const model::Job& job : jobs.of(node.id)) {
    // A job that was looked for in vain has no uid, and no known kind.
    if (job.name != node.job || job.uid.empty()) continue;
    if (leaves_no_pods(job)) return true;
    wait.kinds.push_back(job.kind);
  }
  if (wait.kinds.empty()) {
    wait.kinds = cache_.kinds_of(context_.key());
    std::erase_if(wait.kinds, [&](const model::JobKind& kind) {
      return kind == model::JobKind::Flow ? std::ranges::none_of(context_.flow.spec.steps, &model::Step::is_sub_flow)
                                          : kind->pod_job_label.empty();
    });
  }
  launches_.enter(node.id, wait.next_attempt, plan::Launch::State::AwaitingPods);
  due_.emplace(context_.now(), std::move(wait));
  return false;
}

void PreviousPods::look(const model::Record& record) {
  while (!due_.empty() && !context_.wait_until(due_.begin()->first)) {
    if (const model::NodeId node = due_.begin()->second.node; !record.in_spec(node) || record[node].finished()) {
      // No attempt will follow, so its pods must not keep the flow from ending.
      due_.erase(due_.begin());
      launches_.erase(node);
      context_.wake();
      continue;
    }
    Slot slot = context_.take(context_.shared.lanes.reads);
    if (!slot) return;
    Wait wait = std::move(due_.extract(due_.begin()).mapped());
    kube::Request request{.target = unstopped_pods(context_.flow.meta.ns, wait.kinds.back(), wait.job)};
    context_.send(
        std::move(request), std::move(slot),
        [this, wait = std::move(wait)](const kube::Response& reply, const Slot& /*held*/) { on_list(wait, reply); });
  }
}

void PreviousPods::on_list(Wait wait, const kube::Response& reply) {
  context_.wake();
  const plan::Launch* launch = launches_.find(wait.node, wait.next_attempt);
  if (launch == nullptr || launch->state != plan::Launch::State::AwaitingPods) return;

  const json::Document list = object_in(reply);
  const model::Note cause = reply.code == 403 ? cannot_look(wait.job, reply) : model::Note();
  if (cause != *launch->cause)
    launches_.enter(wait.node, wait.next_attempt, plan::Launch::State::AwaitingPods).cause = model::Sparse(cause);
  const bool none = shows_no_pods(list);
  if (none) wait.kinds.pop_back();
  if (wait.kinds.empty()) {
    launches_.enter(wait.node, wait.next_attempt, plan::Launch::State::Idle).previous_pods_stopped = true;
  } else {
    // The node's next kind goes ahead of other nodes, or none could start before all had been looked at.
    const Instant due = none ? Instant() : context_.now() + backoff(wait.looks++, longest_poll_interval);
    due_.emplace(due, std::move(wait));
  }
}

}  // namespace jobflow::controller
