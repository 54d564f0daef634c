// What becomes of a stale run: under `updatePolicy: Rerun` it goes, and otherwise it is kept and marked outdated.
#include "plan/stale/rules.hpp"
#include "plan/stale/templates.hpp"

namespace jobflow::plan {

void judge_run(Walk& walk, const Node& node) {
  Mark found = judge_trace(walk, node);
  auto change = walk.own.of_definition(node);
  if (!change) change = walk.own.of_pending_placement(node);
  if (change) {
    found.stale = found.newly_stale = true;
    found.cause = *change;
  } else if (is_behind_template(walk.pass, node.record)) {
    // No edit of the flow is to blame, so `Reject` has nothing to refuse.
    found.stale = true;
    found.cause = source_change(node.record);
  }
  // A suspended flow cancels nothing, so its stale runs wait for the edit that resumes it.
  const model::FlowSpec& spec = walk.pass.spec();
  const bool reruns = spec.update_policy == model::UpdatePolicy::Rerun && !spec.suspend;
  if (found.stale && (reruns || found.forced)) {
    walk.rerun(node, *found.cause, found.forced);
  } else {
    walk.mark(node) = std::move(found);
  }
}

void mark_if_outdated(Walk& walk, const Node& node) {
  model::Record& record = walk.pass.record;
  const model::NodeRecord& kept = node.record;
  const Mark& mark = walk.mark(node);
  if (!kept.has_run()) {
    if (kept.stopped()) record.set_outdated(kept.id, mark.stale, std::nullopt);
    return;
  }
  if (mark.stale && !kept.run.outdated) {
    report(walk.result.changes, node, Change::Kind::Outdated, mark.cause);
    if (mark.newly_stale) report(walk.result.withheld, node, Change::Kind::Rerun, mark.cause);
  }

  const model::Definition& wanted = node.step().definition;
  const bool goes_by_items = node.stands_for_items() && walk.counters.items(node.group).with_run > 0;
  const bool differs = !goes_by_items && walk.own.of_definition(node).has_value();
  if (!differs && !walk.own.of_pending_placement(node)) record.restate_definition(kept.id, wanted);
  const model::TemplateUse& use = kept.run.made_from;
  record.set_template_use(kept.id, {use.digest, use.newer, is_behind_template(walk.pass, kept)});
  record.set_outdated(kept.id, mark.stale, differs ? std::optional(wanted) : std::nullopt);
}

}  // namespace jobflow::plan
