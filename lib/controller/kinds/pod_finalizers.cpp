#include "controller/kinds/pod_finalizers.hpp"

#include "base/log.hpp"
#include "jobs/built_in/bare_pod.hpp"

namespace jobflow::controller {
namespace {

constexpr std::size_t max_in_flight = 4;

}  // namespace

void PodReleaser::release(std::string_view ns, const std::string& name, const std::string& uid) {
  if (!pods_.try_emplace(uid, Pod{std::string(ns), name, true}).second) return;
  waiting_.push_back(uid);
  send_next();
}

void PodReleaser::poll() {
  for (auto& [uid, pod] : pods_) {
    if (!std::exchange(pod.is_sent, true)) waiting_.push_back(uid);
  }
  send_next();
}

void PodReleaser::send_next() {
  for (; !waiting_.empty() && in_flight_ < max_in_flight && context_.leading(); waiting_.pop_front()) {
    const std::string& uid = waiting_.front();
    const Pod& pod = pods_.at(uid);
    ++in_flight_;
    context_.send({.method = kube::Method::Patch,
                   .target = kube::pods.object(pod.ns, pod.name),
                   .body = jobs::release_patch(uid),
                   .content_type = kube::media::strategic_patch,
                   .accept = kube::media::metadata_only,
                   .priority = kube::Priority::Background},
                  [this, uid](const kube::Response& reply) {
                    --in_flight_;
                    // The server refuses to change a uid, which is its answer if another pod has the name by now.
                    const bool is_other =
                        reply.code == 422 && reply.message().find("metadata.uid") != std::string::npos;
                    Pod& asked = pods_.at(uid);
                    asked.is_sent = false;
                    if (reply.ok() || reply.not_found() || is_other) {
                      pods_.erase(uid);
                    } else if (reply.code >= 400) {
                      log::warning("{}: cannot release pod {}: {}", asked.ns, asked.name, reply.message());
                    }
                    send_next();
                  });
  }
}

void HeldPods::review(std::span<const model::NodeId> changed) {
  if (std::exchange(stored_, records_.stored()) != stored_)
    std::erase_if(nodes_, [this](model::NodeId node) { return release(node); });
  for (const model::NodeId node : changed) {
    if (release(node)) {
      nodes_.erase(node);
    } else {
      nodes_.insert(node);
    }
  }
}

bool HeldPods::release(model::NodeId node) {
  const model::NodeRecord* recorded = records_.find(node);
  bool is_done = true;
  for (const model::Job& pod : jobs_.of(node)) {
    if (!pod.is_held || pod.presence == model::Presence::Gone) continue;
    if (!pod.ended() && pod.presence != model::Presence::Deleting) continue;
    const bool is_unread = recorded == nullptr || pod.attempt > recorded->attempt ||
                           (pod.attempt == recorded->attempt && recorded->state == model::NodeState::Live);
    if (is_unread || !records_.holds(node)) {
      is_done = false;
    } else {
      releaser_.release(context_.flow.meta.ns, pod.name, pod.uid);
      jobs_.change(pod).is_held = false;
    }
  }
  return is_done;
}

}  // namespace jobflow::controller
