#include "plan/run/child_flows.hpp"

#include "plan/judge/trace.hpp"

namespace jobflow::plan {
namespace {

bool can_be_edited(const Pass& pass, const Node& node, const model::Job& child) {
  if (child.kind != model::JobKind::Flow || child.presence != model::Presence::Present || !child.started) return false;
  const model::AttemptRecord& last = *child.started;
  return node.step().is_sub_flow() && !node.stands_for_items() && node.record.state == model::NodeState::Waiting &&
         last.rerun == node.record.rerun && last.after_steps.empty() && last.after == trace_of_start(pass, node);
}

}  // namespace

void review_child_flow(Pass& pass, const Node& node) {
  if (!node.step().is_sub_flow() && !node.record.keeps_child) return;
  const model::Job* child = pass.latest_job(node.record);
  const bool keeps = child != nullptr && can_be_edited(pass, node, *child);
  pass.record.set_keeps_child(node.record.id, keeps);
  if (keeps && node.record.cancelling) pass.record.finish_cancelling(node.record.id, false);
}

bool has_stopped_in_place(const model::Job& job) {
  return job.kind == model::JobKind::Flow && job.ended() && job.presence != model::Presence::Deleting;
}

}  // namespace jobflow::plan
