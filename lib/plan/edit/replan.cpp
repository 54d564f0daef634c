#include "plan/edit/replan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/values/resolve.hpp"
#include "plan/edit/membership.hpp"
#include "plan/edit/own_change.hpp"
#include "plan/edit/staleness.hpp"
#include "plan/run/retry.hpp"
#include "plan/run/timeouts.hpp"

namespace jobflow::plan {
namespace {

model::FieldError forbidden(std::string path, std::string detail) {
  return {model::ErrorType::Forbidden, std::move(path), "", std::move(detail)};
}

model::Errors rejections(const model::Record& record, const std::vector<Change>& changes, const Swept& swept) {
  model::Errors errors;
  for (const Change& change : changes) {
    if (change.kind != Change::Kind::Removed || !change.cancels_job) continue;
    errors.push_back(forbidden(
        "spec.flows", fmt::format("updatePolicy is Reject, and removing step {} would cancel its job", change.step)));
  }
  for (const Change& change : swept.withheld) {
    errors.push_back(
        forbidden(fmt::format("spec.flows[{}]", *record.step_of(model::node_id(change.step))),
                  fmt::format("updatePolicy is Reject, and this would {} step {} because {}",
                              change.cancels_job ? "cancel and rerun" : "rerun", change.step, change.cause)));
  }
  return errors;
}

void check_room(const Pass& pass, model::Errors& errors) {
  const model::RecordRoom& room = pass.in.room;
  const std::size_t own = model::largest_record_bytes(pass.spec());
  const std::size_t all =
      own + model::leftover_record_bytes(pass.record, pass.in.flow) + model::output_bytes(pass.record);
  if (all <= room.bytes) return;
  errors.push_back(forbidden(
      "spec.flows",
      fmt::format("the record could grow to {} bytes and has room for {}: {}", all, room.bytes,
                  own > room.bytes ? room.remedy : "delete the jobs of removed steps, or make a smaller edit")));
}

// A failure that came with the edit may be older than it, so it stops nothing that the edit added.
void apply_failure_policy_sparing(Pass& pass, const std::vector<Change>& changes) {
  std::vector<model::NodeId> added;
  for (const Change& change : changes) {
    const model::NodeId id = model::node_id(change.step);
    if (change.kind == Change::Kind::Added && pass.record[id].reopened) added.push_back(id);
  }
  apply_failure_policy(pass, pass.record.steps());
  for (const model::NodeId id : added) pass.record.set_reopened(id, true);
}

// So does a rerun, which only the sweep finds.
bool reopens_after_timeout(const Pass& pass, const std::vector<Change>& changes) {
  const model::Duration limit = pass.spec().timeout;
  return limit == model::Duration::zero() || limit > pass.record.flow().timed_out_after ||
         std::ranges::count(changes, Change::Kind::Added, &Change::kind) > 0;
}

// A step that a sweep skips and then lifts was never skipped, as far as users can tell.
void drop_passing_skips(const model::Record& before, std::vector<Change>& changes) {
  std::erase_if(changes, [&](const Change& change) {
    const model::NodeRecord* known = before.find(model::node_id(change.step));
    return change.kind == Change::Kind::Unskipped && (known == nullptr || !known->stopped());
  });
}

// A sweep reports only what it newly marks.
void note_outdated_comebacks(const model::Record& before, const model::Record& after, std::vector<Change>& changes) {
  for (std::size_t index = 0, count = changes.size(); index < count; ++index) {
    const model::NodeId id = model::node_id(changes[index].step);
    if (changes[index].kind != Change::Kind::Restored || !before[id].run.outdated || !after[id].run.outdated) continue;
    changes.push_back({Change::Kind::Outdated, changes[index].step, "it was outdated when it was removed"});
  }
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
  flow.recheck = false;
  flow.params = model::digest_params(pass.spec().short_form->params);
  for (const model::Step& step : pass.spec().steps)
    pass.record.set_pack_domain(model::node_id(step.name), step.pack_domain);
}

}  // namespace

bool is_edited(const Pass& pass) {
  return pass.record.flow().generation != pass.in.flow.meta.generation ||
         pass.record.steps().size() != pass.spec().steps.size();
}

Edit replan(Pass& pass) {
  model::Record record = pass.record;
  Plan judged;
  Pass trial{pass.in, record, judged};
  Edit edit;
  prune(trial);
  align_steps(trial, edit.changes);
  apply_failure_policy_sparing(trial, edit.changes);
  if (reopens_after_timeout(trial, edit.changes)) lift_flow_timeout(trial);

  Swept swept = sweep(trial);
  if (pass.spec().update_policy == model::UpdatePolicy::Reject) edit.refusals = rejections(record, edit.changes, swept);
  edit.rejected = !edit.refusals.empty();
  if (edit.rejected) {
    std::erase_if(swept.changes, [](const Change& change) { return change.kind == Change::Kind::Outdated; });
    edit.changes.insert(edit.changes.end(), swept.withheld.begin(), swept.withheld.end());
  }
  drop_passing_skips(pass.record, swept.changes);
  edit.changes.insert(edit.changes.end(), swept.changes.begin(), swept.changes.end());
  note_outdated_comebacks(pass.record, record, edit.changes);
  if (pass.spec().suspend && !trial.interrupted()) {
    for (Change& change : edit.changes) change.cancels_job = false;
  }

  prune(trial);
  check_room(trial, edit.refusals);
  if (!edit.refusals.empty()) return edit;
  for (const Change& change : edit.changes) {
    if (change.kind == Change::Kind::Rerun) record.set_rerun_time(model::node_id(change.step), pass.in.now);
  }
  accept(trial, edit.changes);
  pass.record = std::move(record);
  pass.out.failed = std::move(judged.failed);
  return edit;
}

std::vector<Change> recheck(Pass& pass) {
  pass.record.change_flow().recheck = false;
  const model::Record before = pass.record;
  std::vector<Change> changes = sweep(pass).changes;
  const auto follows_template = [](const Change& change) { return change.cause == template_changed; };
  if (std::ranges::any_of(changes, follows_template)) {
    drop_passing_skips(before, changes);
    pass.record.change_flow().last_edit = summarize(changes);
  } else {
    std::erase_if(changes, [](const Change& change) { return change.kind != Change::Kind::Rerun; });
  }
  return changes;
}

}  // namespace jobflow::plan
