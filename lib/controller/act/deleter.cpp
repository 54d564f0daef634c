#include "controller/act/deleter.hpp"

#include "base/log.hpp"
#include "jobs/sub_flow/child_flow.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr Duration retry_delay = 5s;

kube::Request request_for(std::string_view ns, const model::Job& job, plan::Deletion::Kind kind) {
  using Kind = plan::Deletion::Kind;
  const bool cancels = kind != Kind::CleanUp;
  kube::Request request{.method = kube::Method::Delete,
                        .target = resource_of(job.kind).object(ns, job.name),
                        .priority = cancels ? kube::Priority::Cancel : kube::Priority::Action};
  if (cancels && job.kind == model::JobKind::Flow) {
    request.method = kube::Method::Patch;
    request.content_type = kube::media::json_patch;
    request.accept = kube::media::metadata_only;
    request.body = jobs::child_hold_patch(job, "stop", true);
  } else {
    request.body = delete_options(cancels && job.kind != model::JobKind::Pod ? "Foreground" : "Background", job.uid,
                                  kind == Kind::Stray ? std::optional(job.version) : std::nullopt);
  }
  return request;
}

}  // namespace

const model::Job* Deleter::find(const Target& target) const {
  const model::Job* job = jobs_.find(target.kind, target.name);
  return job != nullptr && job->uid == target.uid && job->presence != model::Presence::Gone ? job : nullptr;
}

void Deleter::expire_requests() {
  for (; !requested_.empty(); requested_.erase(requested_.begin())) {
    const model::Job* job = find(requested_.begin()->second);
    if (job == nullptr) continue;
    if (context_.wait_until(requested_.begin()->first)) return;
    jobs_.change(*job).delete_requested = false;
  }
}

void Deleter::delete_jobs(std::span<const plan::Deletion> deletions) {
  using Kind = plan::Deletion::Kind;
  Lanes& lanes = context_.shared.lanes;
  for (const auto& [job, kind] : deletions) {
    const bool cancels = kind != Kind::CleanUp;
    Slot slot = context_.take(cancels ? lanes.cancellations : lanes.housekeeping);
    if (!slot) continue;
    jobs_.change(*job).delete_requested = true;
    kube::Request request = request_for(context_.flow.meta.ns, *job, kind);
    request.still_wanted = context_.while_unchanged();
    context_.send(std::move(request), std::move(slot),
                  [this, target = Target{job->kind, job->name, job->uid, cancels && job->kind == model::JobKind::Flow}](
                      const kube::Response& reply, const Slot& /*held*/) { on_reply(target, reply); });
  }
}

void Deleter::on_reply(const Target& target, const kube::Response& reply) {
  const bool overtaken = reply.not_found() || reply.code == 409;
  const bool refused = reply.code >= 400 && !overtaken;
  if (refused) log::warning("{}: cannot delete job {}: {}", context_.name(), target.name, reply.message());
  const model::Job* job = find(target);
  if (job == nullptr) return;
  context_.wake();
  requested_.emplace(context_.now() + (reply.ok() || refused ? retry_delay : 500ms), target);
  if (target.only_stops) return;
  if (job->presence == model::Presence::Present && reply.ok()) jobs_.change(*job).presence = model::Presence::Deleting;
  if (job->presence == model::Presence::Present && overtaken)
    jobs_.change(*job).presence = model::Presence::Unconfirmed;
  if (job->presence == model::Presence::Unconfirmed && (reply.ok() || overtaken)) reader_.confirm_soon(*job);
}

void Deleter::delete_flow(CachedFlow& cached, FlowCache& flows) {
  if (deleting_flow_ || context_.wait_until(flow_delete_.until())) return;
  Slot slot = context_.take(context_.shared.lanes.housekeeping);
  if (!slot) return;
  deleting_flow_ = true;
  const model::Metadata& meta = cached.flow.meta;
  const std::string target = flow_resource.object(meta.ns, meta.name);
  const auto on_read = [this, &flows](const kube::Response& reply, const Slot& /*held*/) {
    deleting_flow_ = false;
    flows.take_reply(context_.key(), reply);
  };
  // The version keeps an edit that has not been seen yet, which may reopen the flow, from being lost.
  context_.send({.method = kube::Method::Delete,
                 .target = target,
                 .body = delete_options("Background", meta.uid, cached.version)},
                std::move(slot), [this, &cached, target, on_read](const kube::Response& reply, const Slot& held) {
                  cached.gone = reply.ok();
                  if (reply.ok()) return context_.wake();
                  log::at(reply.code == 409 || reply.not_found() ? log::Level::Debug : log::Level::Warning,
                          "{}: cannot delete it: {}", context_.name(), reply.message());
                  flow_delete_.failed(context_.now());
                  context_.send({.target = target}, held, on_read);
                });
}

}  // namespace jobflow::controller
