#include "controller/kinds/lingering_pods.hpp"

#include "controller/act/job_pods.hpp"

namespace jobflow::controller {
namespace {

constexpr model::Duration patience = std::chrono::seconds(30);

bool may_have_pods(const model::Job& job) {
  return !job.kind->is_built_in && !job.kind->pod_job_label.empty() && job.ended() &&
         job.presence == model::Presence::Present;
}

}  // namespace

std::vector<plan::Deletion> LingeringPods::review(std::span<const model::NodeId> changed) {
  const model::Time now = context_.shared.now();
  for (const model::NodeId node : changed) {
    for (const model::Job& job : jobs_.of(node)) {
      if (may_have_pods(job) && !without_pods_.contains(job.uid))
        looks_.try_emplace(job.uid, Look{node, std::min(job.changed.value_or(now), now) + patience});
    }
  }

  std::vector<plan::Deletion> deletions;
  for (auto each = looks_.begin(); each != looks_.end();) {
    Look& look = each->second;
    const auto jobs = jobs_.of(look.node);
    const auto job = std::ranges::find(jobs, each->first, &model::Job::uid);
    if (job == jobs.end() || !may_have_pods(*job)) {
      each = looks_.erase(each);
      continue;
    }
    ++each;
    const model::NodeRecord* node = records_.find(look.node);
    const bool is_unread = node != nullptr && node->state == model::NodeState::Live && node->attempt == job->attempt;
    if (look.due > now) {
      context_.wake(look.due - now);
    } else if (!look.has_pods) {
      list_pods(*job, look);
    } else if (!is_unread && records_.holds(look.node) && !job->delete_requested) {
      deletions.push_back({&*job, plan::Deletion::Kind::CleanUp});
    }
  }
  return deletions;
}

void LingeringPods::list_pods(const model::Job& job, Look& look) {
  Slot slot = look.busy ? nullptr : context_.take(context_.shared.lanes.reads);
  if (!slot) return;
  look.busy = true;
  context_.send({.target = pods_of_job(context_.flow.meta.ns, job.kind, job.name, pods_not_stopped, 1)},
                std::move(slot), [this, uid = job.uid](const kube::Response& reply, const Slot& /*held*/) {
                  context_.wake();
                  const auto found = looks_.find(uid);
                  if (found == looks_.end()) return;
                  const json::Document list = object_in(reply);
                  if (shows_no_pods(list)) {
                    without_pods_.insert(looks_.extract(found).key());
                    return;
                  }
                  found->second.busy = false;
                  found->second.has_pods = kube::version_of(list) != 0;
                  if (!found->second.has_pods) found->second.due = context_.shared.now() + patience;
                });
}

}  // namespace jobflow::controller
