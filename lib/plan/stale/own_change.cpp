#include "plan/stale/own_change.hpp"

#include <algorithm>

#include "model/pipeline/resolve.hpp"
#include "plan/stale/definition_change.hpp"
#include "plan/stale/templates.hpp"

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

std::string source_change(const model::NodeRecord& node) {
  const model::TemplateUse& use = node.run.made_from;
  const bool of_template = model::template_part(use.digest) != model::template_part(use.newer);
  return std::string(of_template ? template_changed : config_map_changed);
}

OwnChanges::OwnChanges(const Pass& pass)
    : pass_(pass), changed_params_(model::changed_params(pass.spec().short_form->params, pass.record.flow().params)) {}

std::string OwnChanges::blame(const model::Step& step, std::string otherwise) const {
  return blame_params(pass_.spec(), step, changed_params_).value_or(std::move(otherwise));
}

std::optional<std::string> OwnChanges::change_from(const model::Definition& recorded, const model::Step& step) const {
  auto change = definition_change(recorded, step.definition, step);
  return change ? std::optional(blame(step, std::move(*change))) : std::nullopt;
}

std::optional<std::string> OwnChanges::of_placement(const model::Definition& recorded, const model::Step& step) const {
  if (!placement_differs(recorded, step.definition)) return std::nullopt;
  return blame(step, "its placement changed");
}

std::optional<std::string> OwnChanges::of_definition(const Node& node) const {
  return change_from(node.record.run.definition, node.step());
}

std::optional<std::string> OwnChanges::fix_of_failure(const Node& node) const {
  const model::NodeRecord& record = node.record;
  const bool waited_for_retry =
      record.state == NodeState::Backoff || (record.state == NodeState::Skipped && record.has_run());
  if (record.state != NodeState::Failed && !waited_for_retry) return std::nullopt;
  // A change that came before the failure, and that the run was kept through, is no fix.
  const model::Definition& last_seen = record.run.newer_definition.value_or(record.run.definition);
  if (change_from(last_seen, node.step())) {
    if (auto change = of_definition(node)) return change;
  }
  if (is_behind_template(pass_, record) && !record.run.made_from.kept) return source_change(record);
  return of_placement(last_seen, node.step());
}

std::optional<std::string> OwnChanges::of_pending_placement(const Node& node) const {
  const bool replaces = pass_.spec().update_policy == model::UpdatePolicy::Rerun && has_never_run(pass_, node.record);
  return replaces ? of_placement(node.record.run.definition, node.step()) : std::nullopt;
}

}  // namespace jobflow::plan
