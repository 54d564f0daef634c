#include "controller/act/deleter.hpp"

#include "base/log.hpp"
#include "json/writer.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_deletes = 12;
constexpr Duration retry_delay = 5s;

std::string delete_options(std::string_view propagation, std::string_view uid, std::optional<kube::Version> version) {
  json::Writer out;
  out.text("apiVersion", "v1");
  out.text("kind", "DeleteOptions");
  out.text("propagationPolicy", propagation);
  out.object("preconditions", [&] {
    out.text("uid", uid);
    if (version) out.text("resourceVersion", std::to_string(*version));
  });
  return out.finish();
}

}  // namespace

void Deleter::delete_jobs(FlowState& state, FlowJobs& jobs, const std::vector<plan::Deletion>& deletions) {
  using Kind = plan::Deletion::Kind;
  const Instant now = context_.loop.now();
  for (const auto& [job, kind] : deletions) {
    Tracking& tracking = jobs.tracking(*job);
    // A create that seemed lost may have made this job. Its repeat, still on its way, would make the job again.
    if (tracking.being_deleted || state.activity.creates.contains(job->name)) continue;
    if (tracking.next_delete > now) {
      context_.schedule(state.uid(), tracking.next_delete - now);
      continue;
    }
    if (state.activity.deletes >= max_deletes) return;
    ++state.activity.deletes;
    tracking.being_deleted = true;
    context_.send({.method = kube::Method::Delete,
                   .target = resource_of(job->kind).object(jobs.ns, job->name),
                   .body = delete_options(kind == Kind::CleanUp ? "Background" : "Foreground", job->uid,
                                          kind == Kind::Stray ? std::optional(job->version) : std::nullopt),
                   .priority = kind == Kind::CleanUp ? kube::Priority::Status : kube::Priority::Action,
                   .still_wanted = flows_.while_unchanged(state)},
                  [this, owner = state.uid(), job_kind = job->kind, name = job->name,
                   uid = job->uid](const kube::Response& reply) { on_reply(owner, job_kind, name, uid, reply); });
  }
}

void Deleter::on_reply(const std::string& owner, model::JobKind kind, const std::string& name, const std::string& uid,
                       const kube::Response& reply) {
  if (FlowState* state = flows_.find(owner)) --state->activity.deletes;
  context_.wake(owner);
  model::Job* job = jobs_.find(owner, kind, name);
  if (job == nullptr) return;
  Tracking& tracking = jobs_.find(owner)->tracking(*job);
  tracking.being_deleted = false;
  if (job->uid != uid) return;

  const bool overtaken = reply.code == 404 || reply.code == 409;
  const bool refused = reply.code >= 400 && !overtaken;
  if (refused) log::warning("{}: cannot delete job {}: {}", jobs_.find(owner)->ns, name, reply.message());
  tracking.next_delete = context_.loop.now() + (reply.ok() || refused ? retry_delay : 500ms);
  if (reply.ok() || overtaken) tracking.next_read = {};
  if (job->presence != model::Presence::Present) return;
  if (reply.ok()) job->presence = model::Presence::Deleting;
  if (overtaken) job->presence = model::Presence::Unconfirmed;
}

void Deleter::delete_flow(FlowState& state) {
  if (state.activity.deleting_flow || state.activity.paused_until > context_.loop.now()) return;
  state.activity.deleting_flow = true;
  const model::Metadata& meta = state.flow.meta;
  // The version keeps an edit that has not been seen yet, which may reopen the flow, from being lost.
  context_.send({.method = kube::Method::Delete,
                 .target = flow_resource.object(meta.ns, meta.name),
                 .body = delete_options("Background", meta.uid, state.version),
                 .priority = kube::Priority::Status},
                [this, uid = meta.uid](const kube::Response& reply) {
                  FlowState* known = flows_.find(uid);
                  if (known == nullptr) return;
                  known->gone = reply.ok();
                  if (reply.ok()) return context_.wake(uid);
                  log::at(reply.code == 409 || reply.code == 404 ? log::Level::Debug : log::Level::Warning,
                          "{}: cannot delete it: {}", known->name(), reply.message());
                  known->activity.paused_until = context_.loop.now() + backoff(known->activity.failures++, 8s);
                  flows_.refresh(*known, [](FlowState& read) { read.activity.deleting_flow = false; });
                });
}

}  // namespace jobflow::controller
