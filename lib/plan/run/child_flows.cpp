#include "plan/run/child_flows.hpp"

#include "plan/judge/targets.hpp"
#include "plan/judge/trace.hpp"

namespace jobflow::plan {
namespace {

bool can_be_edited(const Pass& pass, const Node& node, const model::Job& child) {
  if (child.kind != model::JobKind::Flow || child.presence != model::Presence::Present || !child.started) return false;
  const model::AttemptRecord& last = *child.started;
  // A child must not go on with stale work while its step waits for a person. Once stopped, it can still be edited.
  if (!node.step().is_sub_flow() || (node.step().needs_approval && !child.ended())) return false;
  return !node.stands_for_items() && node.record.state == model::NodeState::Waiting &&
         last.rerun == node.record.rerun && last.after_steps.empty() && last.after == trace_of_start(pass, node) &&
         judge_targets(pass, node.group).holds();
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
