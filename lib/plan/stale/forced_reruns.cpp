// The edits that rerun a step under every update policy, with fresh retries and with its descendants.
#include "plan/policy/timeouts.hpp"
#include "plan/stale/rules.hpp"
#include "plan/stale/templates.hpp"

namespace jobflow::plan {
namespace {

struct Raised {
  bool rerun = false;
  bool retry = false;
};

// A child flow that still runs may have a step that has failed.
bool may_have_failed(const Node& node) {
  return node.record.state == model::NodeState::Failed ||
         (node.record.state == model::NodeState::Live && node.step().is_sub_flow() && !node.stands_for_items());
}

void force_rerun(Walk& walk, const Node& node, Raised raised) {
  const model::NodeRecord& record = node.record;
  if (auto fix = walk.own.fix_of_failure(node)) {
    walk.rerun(node, *fix, true);
  } else if (reran_just_before_template(walk.pass, record)) {
    walk.rerun(node, source_change(record), true);
  } else if (raised.rerun && record.has_run()) {
    walk.rerun(node, std::string(rerun_raised), true);
  } else if (raised.retry && may_have_failed(node)) {
    walk.rerun(node, "its retry was raised", true);
  } else if (record.stopped() && walk.pass.is_edited() &&
             (raised.rerun || (raised.retry && record.skip_cause == model::SkipCause::Interruption))) {
    // No policy's halt holds it back now. The walk takes the skip away unless it has another cause.
    walk.mark(node) = {.redone = true, .forced = true};
    lift_flow_timeout(walk.pass);
  }
}

// Whoever raises `rerun` wants a real run, and no stored result. The first spec raises nothing.
void refuse_reuse(Walk& walk, const Node& node) {
  const bool could_reuse = node.step().has_cache() || node.step().is_sub_flow();
  if (could_reuse && walk.pass.record.flow().generation != 0) walk.pass.record.refuse_reuse(node.record.id);
}

// An item has its step's `rerun`, or a higher one of its own.
std::int64_t rerun_of(const Node& item) {
  const auto& reruns = item.step().for_each->reruns;
  const auto own = reruns.empty() || item.is_backlog() ? reruns.end() : reruns.find(model::item_label(item.item()));
  return std::max(item.step().rerun, own == reruns.end() ? 0 : own->second);
}

}  // namespace

void force_reruns(Walk& walk, const Group& group) {
  model::Record& record = walk.pass.record;
  const model::NodeRecord& head = group.record();
  const model::Step& step = *group.step;
  // With no record before, there is nothing to tell that `retry` was raised since a failure.
  const bool is_retried = step.retry_failed > head.retry_failed && record.flow().generation != 0;
  // A parent raises `retry` of every step in its child. One that has succeeded has tolerated its failed items.
  const bool is_spared = walk.pass.in.flow.is_child() && head.state == model::NodeState::Succeeded;
  const Raised raised{step.rerun > head.rerun, is_retried && !is_spared};
  if (step.retry_failed > head.retry_failed) record.raise_retry(head.id, step.retry_failed);
  record.raise_rerun(head.id, step.rerun);

  for (const Node& item : group.items()) {
    const std::int64_t wanted = rerun_of(item);
    const bool is_raised = raised.rerun || wanted > item.record.rerun;
    if (raised.rerun || (is_raised && wanted > step.rerun)) refuse_reuse(walk, item);
    record.raise_rerun(item.record.id, wanted);
    force_rerun(walk, item, {is_raised, raised.retry});
  }
  if (raised.rerun && !group.fans_out) refuse_reuse(walk, *group.head);
  if (raised.rerun || walk.counters.items(group).with_run == 0) force_rerun(walk, *group.head, raised);
}

}  // namespace jobflow::plan
