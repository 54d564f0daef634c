#include "plan/planner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/time.hpp"
#include "plan/describe/describe.hpp"
#include "plan/edit/membership.hpp"
#include "plan/edit/replan.hpp"
#include "plan/edit/update_rules.hpp"
#include "plan/expand/start_values.hpp"
#include "plan/observe/observe.hpp"
#include "plan/policy/retry.hpp"
#include "plan/reuse/reuse.hpp"
#include "plan/run/next_attempt.hpp"
#include "plan/run/scheduler.hpp"
#include "plan/stale/templates.hpp"

namespace jobflow::plan {
namespace {

void append(std::vector<model::NodeId>& ids, const std::vector<model::NodeId>& more) {
  ids.insert(ids.end(), more.begin(), more.end());
}

std::vector<model::NodeId> nodes_with_jobs(const Pass& pass) {
  std::vector<model::NodeId> ids;
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (node.state == model::NodeState::Live || node.cancelling) ids.push_back(node.id);
  }
  for (const model::Job& job : pass.in.jobs.all()) ids.push_back(job.node);
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

// Labels and annotations count toward a flow's size, so a spec that was accepted can later read as too large.
model::Errors spec_errors(const Pass& pass) {
  model::Errors errors = pass.in.flow.errors;
  if (!pass.is_edited()) std::erase_if(errors, model::reports_size);
  return errors;
}

// A flow that is restored from a backup can have another spec under the generation that its record names.
bool has_same_steps(const Pass& pass) {
  return std::ranges::equal(pass.record.steps(), pass.spec().steps, {}, {},
                            [](const model::Step& step) { return model::node_id(step.name); });
}

// Gives the record the items that the lists now have, and rechecks it if need be. A round follows another only if that
// has taken away the source of a list, and none comes back meanwhile. Gives nothing if a later pass has to go on.
std::optional<Lists> take_in_lists(Pass& pass) {
  for (;;) {
    Lists lists = read_lists(pass, false);
    if (align_items(pass, lists, nullptr)) pass.record.change_flow().recheck = true;
    if (!pass.record.flow().recheck) return lists;
    if (pass.has_worked_enough()) return std::nullopt;
    std::ranges::move(recheck(pass, std::move(lists)), std::back_inserter(pass.out.changes));
  }
}

bool any_create_in_flight(const Pass& pass) {
  return std::ranges::any_of(std::views::values(pass.in.launches),
                             [](const Launch& launch) { return launch.state == Launch::State::Creating; });
}

}  // namespace

struct Planner::RefusedEdit {
  std::int64_t generation;
  model::Revision revision;
  std::size_t room;
  EditOutcome edit;
};

Planner::Planner() = default;
Planner::~Planner() = default;
Planner::Planner(Planner&&) noexcept = default;
Planner& Planner::operator=(Planner&&) noexcept = default;

Plan Planner::pass(const Inputs& inputs, model::Record& record) {
  Plan out;
  Pass pass{inputs, record, out};
  std::vector<model::NodeId> changed(inputs.changed.begin(), inputs.changed.end());
  if (std::exchange(first_pass_, false)) changed = nodes_with_jobs(pass);
  observe(pass, changed);
  findings_.take_in(pass, changed);
  templates_changed_ = templates_changed_ || inputs.templates_changed;
  if (findings_.awaits_cause_of_failure()) {
    append(postponed_, changed);
    findings_.list_unread(pass);
    out.deferred = true;
    return out;
  }
  append(changed, std::exchange(postponed_, {}));
  append(changed, record.take_changed());

  const bool is_edited = pass.is_edited();
  if (follow_spec(pass, changed)) {
    // A scheduler that an edit has just made has seen every node.
    run_scheduler(pass, is_edited ? std::span<const model::NodeId>() : changed);
    may_have_blocks_ = true;
  } else {
    scheduler_.reset();
    // No create is tried now, so nothing would tell when a block's cause has gone.
    if (!out.deferred && std::exchange(may_have_blocks_, false)) {
      for (const model::NodeRecord& node : record.nodes()) record.details(node.id).block = {};
    }
  }
  list_missing_jobs(pass, changed);
  findings_.list_unread(pass);
  return out;
}

// Whether the record follows the spec.
bool Planner::follow_spec(Pass& pass, std::span<const model::NodeId> changed) {
  pass.out.errors = spec_errors(pass);
  if (pass.out.errors.empty()) pass.out.errors = check_update_rules(pass);
  if (!pass.out.errors.empty()) return false;

  const bool is_settled = !std::exchange(templates_changed_, false) && scheduler_ && !pass.is_edited();
  if (is_settled) {
    compare_templates(pass, changed);
  } else {
    compare_all_templates(pass);
  }
  if (pass.is_edited() || (!scheduler_ && !has_same_steps(pass))) {
    scheduler_.reset();
    return try_edit(pass);
  }
  if (scheduler_) {
    apply_failure_policy(pass, changed);
  } else {
    apply_failure_policy(pass);
  }
  return true;
}

void Planner::run_scheduler(Pass& pass, std::span<const model::NodeId> changed) {
  constexpr std::size_t work_of_scheduling_a_node = 2000;
  constexpr std::size_t work_of_listing_an_item = 50;
  // A recheck can change which items there are.
  if (pass.record.flow().recheck) scheduler_.reset();
  // Each round but the last has made a list known or asked for a recheck, and counts toward the pass's work.
  while (!scheduler_ || !scheduler_->run(pass, changed)) {
    if (std::exchange(scheduler_, nullptr)) {
      prune(pass);
      pass.work += work_of_scheduling_a_node * pass.record.size();
    }
    std::optional<Lists> lists = pass.has_worked_enough() ? std::nullopt : take_in_lists(pass);
    pass.out.deferred = !lists;
    if (!lists) return pass.go_on_later();
    for (const List& list : *lists) pass.work += list.items ? work_of_listing_an_item * list.items->size() : 0;
    begin_scheduling(pass, std::make_shared<Nodes>(pass.in.flow, pass.record, std::move(*lists)));
    changed = {};
  }
}

void Planner::begin_scheduling(Pass& pass, std::shared_ptr<Nodes> nodes) {
  scheduler_ = std::make_unique<Scheduler>(pass, std::move(nodes));
  findings_.forget_room();
}

bool Planner::try_edit(Pass& pass) {
  // What an edit does to a node depends on whether it has started.
  pass.out.deferred = any_create_in_flight(pass);
  if (pass.out.deferred) return false;
  const std::int64_t generation = pass.in.flow.meta.generation;
  const model::Revision revision = pass.record.revision();
  // Labels take room too, but no amount of it lifts a rejection.
  const bool known = refused_ && generation == refused_->generation && revision == refused_->revision &&
                     (refused_->edit.rejected || pass.in.room.bytes == refused_->room);
  // Deleting a removed step's job makes room, and lets the step come back as a new one.
  const auto may_matter = [&](model::NodeId id) { return !refused_->edit.rejected || !pass.record.in_spec(id); };
  const bool settled = known && std::ranges::none_of(pass.in.changed, may_matter);
  EditOutcome edit = settled ? refused_->edit : replan(pass);
  refused_.reset();
  if (!edit.refusals.empty()) {
    refused_ = std::make_unique<RefusedEdit>(RefusedEdit{generation, revision, pass.in.room.bytes, edit});
  }
  pass.out.changes = std::move(edit.changes);
  pass.out.errors = std::move(edit.refusals);
  pass.out.rejected = edit.rejected;
  if (edit.nodes) begin_scheduling(pass, std::move(edit.nodes));
  return pass.out.errors.empty();
}

void Planner::list_missing_jobs(Pass& pass, std::span<const model::NodeId> changed) {
  const auto is_missing = [&](model::NodeId id) {
    const model::NodeRecord* node = pass.record.find(id);
    return node != nullptr && (node->state == model::NodeState::Live || node->cancelling) && !pass.latest_job(*node);
  };
  for (const model::NodeId id : changed) {
    if (is_missing(id)) {
      missing_jobs_.insert(id);
    } else {
      missing_jobs_.erase(id);
    }
  }
  for (const model::NodeId id : missing_jobs_ | std::views::filter(is_missing) | std::views::take(max_actions)) {
    pass.out.missing_jobs.push_back(id);
  }
}

NextJob Planner::next_job(const Inputs& inputs, model::Record& record, model::NodeId node) const {
  Plan unused;
  const Pass pass{inputs, record, unused};
  const Node& next = *scheduler_->nodes().find(node);
  const bool has_cache = next.step().has_cache();
  return {next_attempt(pass, next),
          next.item(),
          start_values(pass, next, outcome_of(pass, scheduler_->counters())),
          has_cache || next.step().is_sub_flow() ? scheduler_->made_by_targets().of(next, inputs.flow.meta.uid) : "",
          has_cache ? latest_attempt_name(inputs.flow, next.record) : "",
          pass.keeps_child(next.record) ? pass.latest_job(next.record) : nullptr,
          next.record.must_run};
}

model::Item Planner::item_of(model::NodeId node) const {
  const Node* found = scheduler_ ? scheduler_->nodes().find(node) : nullptr;
  return found != nullptr ? found->item() : model::Item();
}

std::size_t Planner::list_size_of(model::NodeId node) const {
  const Node* found = scheduler_ ? scheduler_->nodes().find(node) : nullptr;
  return found != nullptr ? found->group.size() : 0;
}

void Planner::reuse(const Inputs& inputs, model::Record& record, model::NodeId node, const model::StepResult& result) {
  Plan unused;
  Pass pass{inputs, record, unused};
  start_without_job(pass, *scheduler_->nodes().find(node));
  record.details(node).start_time = inputs.now;
  if (!findings_.admit_outputs(pass, node, result.outputs)) return;
  record.succeed(node, inputs.now, model::Outputs(result.outputs), result.key,
                 {std::string(model::cached_reason),
                  fmt::format("Reused from step {} of flow {}, which ran at {}", result.step, result.flow,
                              format_time(std::chrono::floor<std::chrono::seconds>(result.time)))});
}

std::vector<model::ItemStatus> Planner::describe_items(const Inputs& inputs, model::Record& record,
                                                       model::StepIndex step) const {
  Plan unused;
  return scheduler_ ? plan::describe_items({inputs, record, unused}, *scheduler_, step)
                    : std::vector<model::ItemStatus>();
}

model::Status Planner::describe(const Inputs& inputs, model::Record& record, const Plan& plan) const {
  Plan unused;
  const Pass pass{inputs, record, unused};
  const bool has_succeeded = scheduler_ && record.flow().phase == model::Phase::Succeed;
  return {inputs.flow.meta.generation, describe_steps(pass, scheduler_.get()), describe_conditions(pass, plan),
          has_succeeded ? handed_back(pass, scheduler_->nodes()) : model::TextMap()};
}

}  // namespace jobflow::plan
