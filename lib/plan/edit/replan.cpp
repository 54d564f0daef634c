#include "plan/edit/replan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "model/pipeline/resolve.hpp"
#include "plan/edit/lost_skips.hpp"
#include "plan/edit/membership.hpp"
#include "plan/policy/retry.hpp"
#include "plan/policy/timeouts.hpp"
#include "plan/stale/invalidate.hpp"
#include "plan/stale/own_change.hpp"

namespace jobflow::plan {
namespace {

constexpr std::size_t work_of_replanning_a_node = 1000;

model::FieldError forbidden(std::string path, std::string detail) {
  return {model::ErrorType::Forbidden, std::move(path), "", std::move(detail)};
}

std::string full_subject(const Change& change) {
  return change.items == 0 ? "step " + change.step : subject_of(change);
}

model::Errors rejections(const model::Record& record, const std::vector<Change>& changes,
                         const Invalidated& invalidated) {
  model::Errors errors;
  for (const Change& change : changes) {
    if (change.kind != Change::Kind::Removed || !change.cancels_job) continue;
    errors.push_back(forbidden("spec.flows", fmt::format("updatePolicy is Reject, and removing {} would cancel its job",
                                                         full_subject(change))));
  }
  for (const Change& change : invalidated.withheld) {
    errors.push_back(
        forbidden(fmt::format("spec.flows[{}]", *record.step_of(model::node_id(change.step))),
                  fmt::format("updatePolicy is Reject, and this would {} {} because {}",
                              change.cancels_job ? "cancel and rerun" : "rerun", full_subject(change), change.cause)));
  }
  return errors;
}

void check_room(const Pass& pass, model::Errors& errors, std::size_t spare_bytes = 0) {
  std::size_t items = 0;
  for (const model::NodeRecord& node : pass.record.nodes())
    items += node.is_item() && !node.unlisted ? node.weight() : 0;
  if (items > model::max_items)
    errors.push_back(forbidden("spec.flows", fmt::format("the flow would have more than {} items", model::max_items)));
  const model::RecordRoom& room = pass.in.room;
  const std::size_t own = model::largest_record_bytes(pass.spec());
  const std::size_t all =
      own + model::leftover_record_bytes(pass.record, pass.in.flow) + model::output_bytes(pass.record);
  if (all + spare_bytes <= room.bytes) return;
  errors.push_back(forbidden(
      "spec.flows",
      fmt::format("the record could grow to {} bytes and has room for {}: {}", all, room.bytes,
                  own > room.bytes ? room.remedy : "delete the jobs of removed steps, or make a smaller edit")));
}

// To take runs away adds no more to the record than one past run for each step, with the runs that it followed.
bool is_sure_to_be_accepted(const Pass& pass) {
  if (pass.spec().update_policy == model::UpdatePolicy::Reject) return false;
  constexpr std::size_t most_bytes_of_an_entry = 100;
  std::size_t entries = 0;
  for (const model::NodeId step : pass.record.steps()) entries += 1 + pass.record[step].after.size();
  model::Errors errors;
  check_room(pass, errors, entries * most_bytes_of_an_entry);
  return errors.empty();
}

// A failure that came with the edit may be older than it, so it stops nothing that the edit added.
void apply_failure_policy_sparing(Pass& pass, const std::vector<Change>& changes) {
  std::vector<model::NodeId> added;
  std::set<model::NodeId> steps;
  for (const Change& change : changes) {
    if (change.kind == Change::Kind::Added) steps.insert(model::node_id(change.step));
  }
  if (steps.empty()) return apply_failure_policy(pass);
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (node.reopened && steps.contains(node.group)) added.push_back(node.id);
  }
  apply_failure_policy(pass);
  for (const model::NodeId id : added) pass.record.set_reopened(id, true);
}

// Whether the edit lets a flow that has timed out go on. A rerun does too, but only invalidate() finds those.
bool reopens_after_timeout(const Pass& pass, const std::vector<Change>& changes) {
  const model::Duration limit = pass.spec().timeout;
  return limit == model::Duration::zero() || limit > pass.record.flow().timed_out_after ||
         std::ranges::count(changes, Change::Kind::Added, &Change::kind) > 0;
}

// invalidate() reports only the runs that it newly marks as outdated.
std::vector<std::string> outdated_comebacks(const model::Record& record, const std::vector<Change>& changes) {
  std::vector<std::string> steps;
  for (const Change& change : changes) {
    const bool restored = change.kind == Change::Kind::Restored && change.items == 0;
    if (restored && record[model::node_id(change.step)].run.outdated) steps.push_back(change.step);
  }
  return steps;
}

// A step that is new, or back, speaks for its items.
void align(Pass& pass, std::vector<Change>& changes, Lists& lists) {
  align_steps(pass, changes);
  lists = read_lists(pass, true);
  const std::size_t of_steps = changes.size();
  align_items(pass, lists, &changes);
  std::set<std::string> whole;
  for (const Change& change : changes | std::views::take(of_steps)) whole.insert(change.step);
  std::erase_if(changes, [&](const Change& change) {
    return change.items > 0 && change.kind != Change::Kind::Removed && whole.contains(change.step);
  });
}

std::string first_plan_message(const model::Record& record) {
  const auto started = std::ranges::count_if(record.nodes(), &model::NodeRecord::has_run);
  const std::size_t steps = record.steps().size();
  const std::string planned = fmt::format("planned {} step{}", steps, steps == 1 ? "" : "s");
  return started == 0 ? planned : fmt::format("{}, of which {} had already started", planned, started);
}

void accept(Pass& pass, const std::vector<Change>& changes) {
  model::FlowRecord& flow = pass.record.change_flow();
  flow.last_edit = flow.generation == 0 ? first_plan_message(pass.record) : summarize(changes);
  flow.generation = pass.in.flow.meta.generation;
  flow.params = model::digest_params(pass.spec().short_form->params);
  for (const model::Step& step : pass.spec().steps)
    pass.record.set_pack_domain(model::node_id(step.name), step.pack_domain);
}

}  // namespace

EditOutcome replan(Pass& pass) {
  model::Record& record = pass.record;
  std::optional<model::Record::Trial> undo(std::in_place, record);
  Plan judged;
  Pass trial{pass.in, record, judged};
  EditOutcome edit;
  Lists lists;
  prune(trial);
  align(trial, edit.changes, lists);
  apply_failure_policy_sparing(trial, edit.changes);
  if (reopens_after_timeout(trial, edit.changes)) lift_flow_timeout(trial);

  const std::vector<std::string> comebacks = outdated_comebacks(record, edit.changes);
  const auto nodes = std::make_shared<Nodes>(pass.in.flow, record, std::move(lists));
  if (record.flow().generation == 0) restore_lost_skips(trial, *nodes);
  if (is_sure_to_be_accepted(trial)) {
    // That saves a copy of every node that the edit changes.
    undo->keep();
    undo.reset();
  }
  Invalidated invalidated = invalidate(trial, *nodes);
  if (pass.spec().update_policy == model::UpdatePolicy::Reject)
    edit.refusals = rejections(record, edit.changes, invalidated);
  edit.rejected = !edit.refusals.empty();
  if (edit.rejected) {
    std::erase_if(invalidated.changes, [](const Change& change) { return change.kind == Change::Kind::Outdated; });
    edit.changes.insert(edit.changes.end(), invalidated.withheld.begin(), invalidated.withheld.end());
  }
  // New items may have shared their step's skip for a moment.
  std::erase_if(invalidated.changes, [&](const Change& change) {
    return change.kind == Change::Kind::Unskipped && change.items > 0 &&
           std::ranges::count(edit.changes, Change{.step = change.step, .items = change.items}) > 0;
  });
  edit.changes.insert(edit.changes.end(), invalidated.changes.begin(), invalidated.changes.end());
  for (const std::string& step : comebacks) {
    if (record[model::node_id(step)].run.outdated)
      edit.changes.push_back({Change::Kind::Outdated, step, "it was outdated when it was removed"});
  }
  if (pass.spec().suspend && !trial.interrupted()) {
    for (Change& change : edit.changes) change.cancels_job = false;
  }

  prune(trial);
  if (undo) check_room(trial, edit.refusals);
  if (!edit.refusals.empty()) return edit;
  for (const model::NodeId id : invalidated.rerun) record.set_rerun_time(id, pass.in.now);
  accept(trial, edit.changes);
  record.change_flow().recheck = invalidated.is_unfinished;
  if (undo) undo->keep();
  pass.work += trial.work + work_of_replanning_a_node * record.size();
  if (!pass.has_worked_enough() && nodes->have_same_lists(record)) edit.nodes = nodes;
  pass.out.failed = std::move(judged.failed);
  std::ranges::move(judged.failures, std::back_inserter(pass.out.failures));
  return edit;
}

std::vector<Change> recheck(Pass& pass, Lists lists) {
  Invalidated invalidated = invalidate(pass, Nodes(pass.in.flow, pass.record, std::move(lists)));
  pass.record.change_flow().recheck = invalidated.is_unfinished;
  std::vector<Change> changes = std::move(invalidated.changes);
  const auto follows_template = [](const Change& change) {
    return change.cause == template_changed || change.cause == config_map_changed;
  };
  if (std::ranges::any_of(changes, follows_template)) {
    pass.record.change_flow().last_edit = summarize(changes);
  } else {
    std::erase_if(changes, [](const Change& change) { return change.kind != Change::Kind::Rerun; });
  }
  return changes;
}

}  // namespace jobflow::plan
