// Applies an edit to the record, or refuses it whole.
#include <fmt/core.h>

#include <algorithm>

#include "plan/edit/layout.hpp"
#include "plan/edit/staleness.hpp"
#include "plan/pass.hpp"
#include "plan/run/halt.hpp"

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
        forbidden(fmt::format("spec.flows[{}]", *record.find(model::step_key(change.step))),
                  fmt::format("updatePolicy is Reject, and this would {} step {} because {}",
                              change.cancels_job ? "cancel and rerun" : "rerun", change.step, change.cause)));
  }
  return errors;
}

void check_room(const Pass& pass, model::Errors& errors) {
  const std::size_t own = model::largest_record_bytes(pass.spec());
  const std::size_t leftover = model::leftover_record_bytes(pass.record, pass.graph());
  if (own + leftover <= pass.in.record_room) return;
  const std::string_view remedy =
      own > pass.in.record_room ? "on Volcano's stock CRD it must fit in an annotation; install this operator's CRDs"
                                : "delete the jobs of removed steps, or make a smaller edit";
  errors.push_back(forbidden("spec.flows", fmt::format("the record could grow to {} bytes and has room for {}: {}",
                                                       own + leftover, pass.in.record_room, remedy)));
}

// A step that a sweep skips and then lifts was never skipped, as far as users can tell.
void drop_passing_skips(const model::Record& before, std::vector<Change>& changes) {
  std::erase_if(changes, [&](const Change& change) {
    if (change.kind != Change::Kind::Unskipped) return false;
    const auto known = before.find(model::step_key(change.step));
    return !known || before.steps[*known].skip == model::Skip::None;
  });
}

void list_cancellations(const Pass& pass, std::vector<Change>& changes) {
  const model::Skip halt = find_halt(pass);
  for (model::StepIndex index = 0; index < pass.record.present; ++index) {
    const model::StepRecord& step = pass.record.steps[index];
    if (step.progress != model::Progress::Live || !halt_cancels(pass, index, halt)) continue;
    changes.push_back({Change::Kind::Cancelled, step.name,
                       halt == model::Skip::Success ? "the successPolicy is met" : "the failurePolicy is Cancel",
                       true});
  }
  if (pass.spec().suspend) {
    for (Change& change : changes) change.cancels_job = false;
  }
}

std::string first_plan_message(const model::Record& record) {
  const auto started = std::ranges::count_if(record.steps, [](const model::StepRecord& step) { return step.run != 0; });
  const std::string planned = fmt::format("planned {} step{}", record.present, record.present == 1 ? "" : "s");
  return started == 0 ? planned : fmt::format("{}, of which {} had already started", planned, started);
}

}  // namespace

bool is_edited(const Pass& pass) {
  const model::Record& record = pass.record;
  const std::vector<model::Step>& steps = pass.spec().steps;
  return record.generation != pass.in.flow.meta.generation || record.present != steps.size();
}

Edit replan(Pass& pass) {
  model::Record record = pass.record;
  Plan judged;
  Pass trial{pass.in, record, judged, pass.jobs, pass.jobs_known};
  Edit edit;
  prune(trial);
  align(trial, edit.changes);
  // A failure that came with the edit may be older than it, so it stops nothing that the edit added.
  std::vector<model::StepIndex> added;
  for (const Change& change : edit.changes) {
    const model::StepIndex index = *record.find(model::step_key(change.step));
    if (change.kind == Change::Kind::Added && record.steps[index].reopened) added.push_back(index);
  }
  judge_failures(trial);
  for (const model::StepIndex index : added) record.steps[index].reopened = true;

  Swept swept = sweep(trial);
  if (pass.spec().update_policy == model::UpdatePolicy::Reject) edit.refusals = rejections(record, edit.changes, swept);
  pass.out.rejected = !edit.refusals.empty();
  if (pass.out.rejected) {
    std::erase_if(swept.changes, [](const Change& change) { return change.kind == Change::Kind::Outdated; });
    edit.changes.insert(edit.changes.end(), swept.withheld.begin(), swept.withheld.end());
  }
  drop_passing_skips(pass.record, swept.changes);
  edit.changes.insert(edit.changes.end(), swept.changes.begin(), swept.changes.end());
  list_cancellations(trial, edit.changes);
  prune(trial);
  check_room(trial, edit.refusals);
  if (!edit.refusals.empty()) return edit;

  record.last_edit = record.generation == 0 ? first_plan_message(record) : summarize(edit.changes);
  record.generation = pass.in.flow.meta.generation;
  record.recheck = false;
  ++record.revision;
  for (model::StepIndex index = 0; index < record.present; ++index) {
    model::StepRecord& step = record.steps[index];
    step.pack_domain = pass.spec().steps[index].pack_domain;
    if (step.block) step.block->retry_at = {};
  }
  pass.record = std::move(record);
  pass.jobs = std::move(trial.jobs);
  pass.out.failed = std::move(judged.failed);
  return edit;
}

std::vector<Change> recheck(Pass& pass) {
  pass.record.recheck = false;
  ++pass.record.revision;
  std::vector<Change> changes = sweep(pass).changes;
  std::erase_if(changes, [](const Change& change) { return change.kind != Change::Kind::Rerun; });
  return changes;
}

}  // namespace jobflow::plan
