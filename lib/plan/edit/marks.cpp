#include "plan/edit/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/edit/ancestry.hpp"

namespace jobflow::plan {

void Marks::follow_redone_targets(NodeIndex index) {
  Mark& mark = marks_[index];
  const auto follow = [&](NodeIndex other) {
    mark.redone = mark.redone || marks_[other].redone;
    mark.forced = mark.forced || marks_[other].forced;
  };
  for (const NodeIndex target : targets_of(index)) follow(target);
  if (const auto twin = nodes_.twin(index)) follow(*twin);
}

Mark Marks::broken_ancestry(NodeIndex index) const {
  const std::optional<NodeIndex> twin = nodes_.is_item(index) ? nodes_.twin(index) : std::nullopt;
  const auto follows = [&](NodeIndex target) {
    return target == twin ? std::ranges::binary_search(node(index).after, run_as_twin(node(target)))
                          : directly_follows(node(index), node(target));
  };
  const auto valid = [&](NodeIndex target) { return !marks_[target].stale && follows(target); };
  const bool any = nodes_.group_of(index).step->depends_on.strategy == model::Quantifier::Any;
  std::vector<NodeIndex> needed;
  // A step that waits for a failure follows a target that succeeded only for its outputs.
  const bool awaits_failure = nodes_.group_of(index).step->depends_on.when == model::When::Failed;
  const auto suffices = [&](NodeIndex target) {
    return valid(target) && !(awaits_failure && node(target).run.outputs);
  };
  if (!any || std::ranges::none_of(targets_of(index), suffices))
    std::ranges::copy(targets_of(index), std::back_inserter(needed));
  add_sources_of_values(index, needed);
  if (twin) needed.push_back(*twin);

  Mark found;
  for (const NodeIndex target : needed) {
    if (valid(target)) continue;
    const Mark& upstream = marks_[target];
    if (!found.stale || (upstream.forced && !found.forced)) found.cause = target_cause(target);
    found.stale = true;
    found.forced = found.forced || upstream.forced;
    found.newly_stale = found.newly_stale || upstream.newly_stale || !follows(target);
  }
  found.newly_stale = found.newly_stale && !node(index).run.outdated;
  return found;
}

// Even under `strategy: Any`, a run stands or falls with each run whose outputs it took.
void Marks::add_sources_of_values(NodeIndex index, std::vector<NodeIndex>& needed) const {
  for (const std::string& name : nodes_.group_of(index).step->short_form->referenced_steps) {
    const model::NodeId id = model::node_id(name);
    const auto first = std::ranges::lower_bound(node(index).after, model::RunRef{id, 1});
    if (first != node(index).after.end() && first->node == id) needed.push_back(*nodes_.find(id));
  }
}

std::string Marks::target_cause(NodeIndex target) const {
  const Mark& mark = marks_[target];
  const model::NodeRecord& entry = node(target);
  const std::string& name = nodes_.group_of(target).step->name;
  if (mark.unskipped) return fmt::format("{} is no longer skipped", name);
  const bool rejected = mark.newly_stale && pass_.spec().update_policy == model::UpdatePolicy::Reject;
  if (mark.stale) return fmt::format("{} {}", name, rejected ? "would rerun" : "is outdated");
  if (!entry.has_run() && (entry.is_item() ? mark.redone : !entry.past.empty())) {
    const bool only_grows = nodes_.is_fanned_out(target) && counters_.items(nodes_[target].group).with_run > 0;
    return fmt::format("{} {}", name, only_grows ? "has items to run" : "reruns");
  }
  return fmt::format("it did not start after {}", name);
}

}  // namespace jobflow::plan
