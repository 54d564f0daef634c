#include "controller/act/queue_mover.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "json/writer.hpp"

namespace jobflow::controller {
namespace {

// Kueue lets neither label be removed from a job.
std::string label_patch(const model::Job& job, const model::KueueLabels& labels) {
  json::Writer out;
  out.object("metadata", [&] {
    out.text("resourceVersion", std::to_string(job.version));
    out.object("labels", [&] {
      out.text_if_any(model::key::queue_name, labels.queue_name);
      out.text_if_any(model::key::priority_class, labels.priority_class);
    });
  });
  return out.finish();
}

bool lacks_labels(const model::KueueLabels& has, const model::KueueLabels& wanted) {
  return (!wanted.queue_name.empty() && wanted.queue_name != has.queue_name) ||
         (!wanted.priority_class.empty() && wanted.priority_class != has.priority_class);
}

}  // namespace

std::optional<model::KueueLabels> new_queue_of(const model::Job& job, const model::Flow& flow,
                                               const model::Step& step) {
  if (!job.queued || !lacks_labels(*job.queued, flow.meta.kueue)) return std::nullopt;
  model::KueueLabels wanted = jobs::kueue_labels(flow, step);
  return lacks_labels(*job.queued, wanted) ? std::optional(std::move(wanted)) : std::nullopt;
}

void QueueMover::note(std::span<const model::NodeId> changed) {
  const auto is_queued = [](const model::Job& job) { return job.queued.has_value(); };
  for (const model::NodeId node : changed) {
    if (std::ranges::any_of(jobs_.of(node), is_queued)) to_check_.insert(node);
  }
}

void QueueMover::move(const model::Record& record) {
  if (to_check_.empty() && !busy_) to_check_.swap(refused_);
  for (; !busy_ && !to_check_.empty(); to_check_.erase(to_check_.begin())) {
    const model::NodeId node = *to_check_.begin();
    const std::optional<model::StepIndex> step = record.step_of(node);
    if (!step || record[node].state != model::NodeState::Live) continue;
    for (const model::Job& job : jobs_.of(node)) {
      const bool waits = job.queued && job.attempt == record[node].attempt && job.presence == model::Presence::Present;
      if (waits && !move(job, context_.flow.spec.steps[*step])) return;
    }
  }
  if (!busy_ && !refused_.empty()) context_.wake();
}

bool QueueMover::move(const model::Job& job, const model::Step& step) {
  const std::optional<model::KueueLabels> wanted = new_queue_of(job, context_.flow, step);
  if (!wanted) return true;
  if (context_.wait_until(failing_.until())) return false;
  Slot slot = context_.take(context_.shared.lanes.housekeeping);
  if (!slot) return false;

  busy_ = true;
  context_.send({.method = kube::Method::Patch,
                 .target = resource_of(job.kind).object(context_.flow.meta.ns, job.name),
                 .body = label_patch(job, *wanted),
                 .content_type = kube::media::merge_patch,
                 .accept = kube::media::metadata_only,
                 .still_wanted = context_.while_unchanged()},
                std::move(slot),
                [this, node = job.node, name = job.name](const kube::Response& reply, const Slot& /*held*/) {
                  busy_ = false;
                  context_.wake();
                  // After a conflict the watch shows the job anew.
                  if (reply.ok() || reply.code == 409 || reply.not_found()) return failing_.succeeded();
                  log::warning("{}: cannot move job {} to its new queue: {}", context_.name(), name, reply.message());
                  failing_.failed(context_.now());
                  refused_.insert(node);
                });
  return true;
}

}  // namespace jobflow::controller
