#include "cli/view/forecast.hpp"

#include <limits>
#include <set>

#include "plan/planner.hpp"

namespace jobflow::cli {
namespace {

using ChangeKind = plan::Change::Kind;

// Not every cancellation is the edit's own: resuming a flow releases those that earlier edits asked for.
void add_cancellations(const plan::Plan& next, const model::Record& record, Forecast& result) {
  std::set<std::string> explained;
  for (const plan::Change& change : result.changes) {
    if (change.cancels_job) explained.insert(change.step);
  }
  for (const plan::Deletion& deletion : next.deletions) {
    if (deletion.kind == plan::Deletion::Kind::CleanUp) continue;
    const model::StepIndex index = *record.find(deletion.job->key);
    const model::StepRecord& step = record.steps[index];
    const std::string& name = deletion.job->step;
    result.cancelled_jobs.emplace(name, deletion.job->name);
    if (explained.contains(name)) continue;
    if (index >= record.present) {
      result.changes.push_back({ChangeKind::Removed, name, "", true});
    } else if (step.progress == model::Progress::Cancelled) {
      result.changes.push_back({ChangeKind::Cancelled, name, step.note.message, true});
    } else {
      result.changes.push_back({ChangeKind::Rerun, name, step.rerun_cause, true});
    }
  }
}

}  // namespace

Forecast forecast(const model::Flow& flow, const store::StoredStatus& stored,
                  const std::optional<std::vector<model::Job>>& jobs) {
  Forecast result{.changes = plan::preview(flow, stored.record, stored.volcano, jobs ? &*jobs : nullptr).changes};
  // To a flow with no record every step is new, even one that is stored already.
  if (!stored.record) {
    std::erase_if(result.changes, [](const plan::Change& change) { return change.kind == ChangeKind::Added; });
  }

  // The operator's next pass as a whole also shows what follows from those changes.
  const auto known_jobs = jobs ? std::span(*jobs) : std::span<const model::Job>();
  model::Record record = stored.record ? *stored.record : plan::adopt(flow, stored.volcano, known_jobs);
  const plan::Plan next = plan::plan({.flow = flow,
                                      .jobs = known_jobs,
                                      .stored = std::numeric_limits<model::Revision>::max(),
                                      .record_room = model::record_room(flow, flow.looks_stock)},
                                     record);
  result.refusals = next.errors;
  if (!result.refusals.empty()) return result;
  add_cancellations(next, record, result);
  for (const model::StepRecord& step : std::span(record.steps).first(record.present)) {
    if (step.skip != model::Skip::None && step.progress != model::Progress::Cancelled) {
      result.skipped.emplace(step.name, step.note.message);
    }
  }
  return result;
}

}  // namespace jobflow::cli
