#include "plan/preview.hpp"

#include <algorithm>
#include <limits>

#include "plan/observe/adopt.hpp"
#include "plan/planner.hpp"

namespace jobflow::plan {
namespace {

Change why_cancelled(const model::Record& record, const model::NodeRecord& node) {
  if (!record.in_spec(node.id)) return {Change::Kind::Removed, node.name, "", true};
  if (node.aborted) return {Change::Kind::Cancelled, node.name, "its time is up", true};
  if (node.skip_cause == model::SkipCause::Interruption)
    return {Change::Kind::Cancelled, node.name,
            record.flow().timed_out() ? "the flow's time is up" : "the flow is stopped", true};
  if (node.state == model::NodeState::Cancelled)
    return {Change::Kind::Cancelled, node.name, node.details.message, true};
  return {Change::Kind::Rerun, node.name, node.details.rerun_cause, true};
}

// Not every cancellation is the edit's own: resuming a flow releases those that earlier edits asked for.
void add_cancellations(const Pass& pass, const model::Record& before, Preview& result) {
  std::set<std::string, std::less<>> explained;
  for (const Change& change : result.changes) {
    if (change.cancels_job) explained.insert(change.step);
  }
  for (const model::NodeRecord& node : pass.record.nodes()) {
    const model::Job* job = pass.latest_job(node);
    const model::NodeRecord* earlier = before.find(node.id);
    const bool under_way =
        job != nullptr ? job->presence == model::Presence::Deleting
                       : pass.in.jobs_known || (earlier && earlier->cancelling && !before.flow().accepted.suspended);
    if (!node.cancelling || !pass.may_cancel(node) || under_way) continue;
    result.cancelled_jobs.emplace(node.name, node.job);
    if (!explained.contains(node.name)) result.changes.push_back(why_cancelled(pass.record, node));
  }
}

}  // namespace

Preview preview(const model::Flow& flow, const model::StoredStatus& stored, const model::JobTable* jobs,
                const model::TemplateDigests* templates, model::Time now) {
  const model::JobTable no_jobs;
  const Launches no_launches;
  const std::set<ProbeKey> no_probes;
  const Inputs inputs{.flow = flow,
                      .jobs = jobs != nullptr ? *jobs : no_jobs,
                      .launches = no_launches,
                      .passing_probes = no_probes,
                      .now = now,
                      .stored = std::numeric_limits<model::Revision>::max(),
                      .room = flow.room,
                      .jobs_known = jobs != nullptr,
                      .templates = templates};
  const model::Record before = stored.record ? *stored.record : adopt(flow, stored.volcano, inputs.jobs);
  model::Record record = before;
  Plan plan = Planner().pass(inputs, record);

  Preview result{.changes = std::move(plan.changes), .refusals = std::move(plan.errors)};
  // To a flow with no record every step is new, even one that is stored already.
  if (!stored.record)
    std::erase_if(result.changes, [](const Change& change) { return change.kind == Change::Kind::Added; });
  if (!result.refusals.empty()) return result;
  add_cancellations({inputs, record, plan}, before, result);
  for (const model::NodeId id : record.steps()) {
    if (record[id].run.made_from.newer != 0) result.behind_templates.insert(record[id].name);
    if (record[id].state == model::NodeState::Skipped)
      result.skipped.emplace(record[id].name, record[id].details.message);
  }
  return result;
}

}  // namespace jobflow::plan
