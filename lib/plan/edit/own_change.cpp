#include "plan/edit/own_change.hpp"

#include <algorithm>

#include "model/values/resolve.hpp"
#include "plan/edit/definition_change.hpp"
#include "plan/edit/templates.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;

bool has_never_run(const Pass& pass, const model::NodeRecord& node) {
  const auto& history = node.details.history;
  if (node.state != NodeState::Live || node.run.was_running ||
      std::ranges::count(history, model::SparseText("Running"), &model::PhaseChange::volcano_phase) > 0)
    return false;
  const model::Job* job = pass.latest_job(node);
  return job != nullptr ? job->phase == model::JobPhase::Pending : !pass.in.jobs_known && !history.empty();
}

}  // namespace

OwnChanges::OwnChanges(const Pass& pass, const Nodes& nodes)
    : pass_(pass),
      nodes_(nodes),
      changed_params_(model::changed_params(pass.spec().short_form->params, pass.record.flow().params)) {}

std::string OwnChanges::blame(NodeIndex index, std::string otherwise) const {
  return blame_params(pass_.spec(), *nodes_.group_of(index).step, changed_params_).value_or(std::move(otherwise));
}

std::optional<std::string> OwnChanges::change_from(const model::Definition& recorded, NodeIndex index) const {
  auto change = definition_change(recorded, nodes_.definition(index), *nodes_.group_of(index).step);
  return change ? std::optional(blame(index, std::move(*change))) : std::nullopt;
}

std::optional<std::string> OwnChanges::of_placement(const model::Definition& recorded, NodeIndex index) const {
  if (!placement_differs(recorded, nodes_.definition(index))) return std::nullopt;
  return blame(index, "its placement changed");
}

std::optional<std::string> OwnChanges::of_definition(NodeIndex index) const {
  return change_from(nodes_[index].record->run.definition, index);
}

std::optional<std::string> OwnChanges::fix_of_failure(NodeIndex index) const {
  const model::NodeRecord& node = *nodes_[index].record;
  const bool waited_for_retry =
      node.state == NodeState::Backoff || (node.state == NodeState::Skipped && node.has_run());
  if (node.state != NodeState::Failed && !waited_for_retry) return std::nullopt;
  // A change that came before the failure, and that the run was kept through, is no fix.
  const model::Definition& last_seen = node.run.newer_definition ? *node.run.newer_definition : node.run.definition;
  if (change_from(last_seen, index)) {
    if (auto change = of_definition(index)) return change;
  }
  if (is_behind_template(pass_, node) && !node.run.made_from.kept) return std::string(template_changed);
  return of_placement(last_seen, index);
}

std::optional<std::string> OwnChanges::of_pending_placement(NodeIndex index) const {
  const model::NodeRecord& node = *nodes_[index].record;
  const bool replaces = pass_.spec().update_policy == model::UpdatePolicy::Rerun && has_never_run(pass_, node);
  return replaces ? of_placement(node.run.definition, index) : std::nullopt;
}

}  // namespace jobflow::plan
