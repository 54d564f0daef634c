#include "plan/preview.hpp"

#include <algorithm>
#include <limits>

#include "model/pipeline/artifacts.hpp"
#include "plan/observe/adopt.hpp"
#include "plan/reuse/reuse.hpp"

namespace jobflow::plan {
namespace {

Change why_cancelled(const model::Record& record, const model::NodeRecord& node) {
  const model::NodeRecord& step = record[node.group];
  Change change{Change::Kind::Cancelled, step.name, "", true, node.is_item() ? 1U : 0U};
  if (!record.in_spec(node.id)) {
    change.kind = Change::Kind::Removed;
  } else if (node.aborted) {
    change.cause = "its time is up";
  } else if (node.skip_cause == model::SkipCause::Interruption) {
    change.cause = record.flow().timed_out() ? "the flow's time is up" : "the flow is stopped";
  } else if (node.state == model::NodeState::Cancelled) {
    change.cause = node.details.message;
  } else {
    change.kind = Change::Kind::Rerun;
    change.cause = step.details.rerun_cause;
  }
  return change;
}

std::set<model::NodeId> cancellations_under_way(const model::Record& record) {
  std::set<model::NodeId> nodes;
  for (const model::NodeRecord& node : record.nodes()) {
    if (node.cancelling && !record.flow().accepted.suspended) nodes.insert(node.id);
  }
  return nodes;
}

// Not every cancellation is the edit's own: resuming a flow releases those that earlier edits asked for.
void add_cancellations(const Pass& pass, const std::set<model::NodeId>& earlier, Preview& result) {
  std::set<std::string, std::less<>> explained;
  for (const Change& change : result.changes) {
    if (change.cancels_job) explained.insert(change.step);
  }
  std::map<std::string_view, std::vector<Change>> unexplained;
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (!node.cancelling || !pass.may_cancel(node)) continue;
    const model::Job* job = pass.latest_job(node);
    const bool under_way =
        job != nullptr ? job->presence == model::Presence::Deleting : pass.in.jobs_known || earlier.contains(node.id);
    if (under_way) continue;
    const std::string& step = pass.record[node.group].name;
    result.cancelled_jobs.emplace(step, node.job);
    if (node.is_item()) ++result.cancelled_items[step];
    if (!explained.contains(step)) add_change(unexplained[step], why_cancelled(pass.record, node));
  }
  std::ranges::copy(std::views::join(std::views::values(unexplained)), std::back_inserter(result.changes));
}

std::map<model::NodeId, model::Outputs> products_of_runs(const model::Record& record) {
  std::map<model::NodeId, model::Outputs> products;
  for (const model::NodeRecord& node : record.nodes()) {
    if (node.run.outputs) products.emplace(node.id, node.run.outputs);
  }
  return products;
}

void add_replaced_artifacts(const std::map<model::NodeId, model::Outputs>& before, const model::Record& record,
                            Preview& result) {
  for (const auto& [id, outputs] : before) {
    if (!record.in_spec(id) || record[id].run.outputs) continue;
    const model::Products products(*outputs);
    for (const std::string& name : std::views::keys(products.artifacts))
      result.replaced_artifacts[record[record[id].group].name].insert(name);
  }
}

// The inputs of a pass that no controller acts on.
class DryInputs {
 public:
  DryInputs(const model::Flow& flow, const Knowledge& known)
      : inputs_{.flow = flow,
                .jobs = known.jobs != nullptr ? *known.jobs : no_jobs_,
                .launches = no_launches_,
                .passing_probes = no_probes_,
                .now = known.now,
                .stored = std::numeric_limits<model::Revision>::max(),
                .room = flow.room,
                .jobs_known = known.jobs != nullptr,
                .templates = known.templates,
                .config_maps = known.config_maps} {}

  const Inputs& operator*() const { return inputs_; }

 private:
  model::JobTable no_jobs_;
  Launches no_launches_;
  std::set<ProbeKey> no_probes_;
  Inputs inputs_;
};

// Plays the flow on as far as stored results take it, as if each job that is to be cancelled were gone already.
void play_reuse(const Inputs& inputs, model::Record& record, const FindResult& find_result, Preview& result) {
  for (const model::NodeRecord& node : record.nodes()) {
    if (node.cancelling) record.finish_cancelling(node.id, true);
  }
  Planner planner;
  Launches needing_jobs;
  std::vector<model::NodeId> missed;
  Inputs played{.flow = inputs.flow,
                .jobs = inputs.jobs,
                .launches = needing_jobs,
                .passing_probes = inputs.passing_probes,
                .now = inputs.now,
                .stored = inputs.stored,
                .room = inputs.room,
                .jobs_known = false,
                .templates = inputs.templates,
                .config_maps = inputs.config_maps};
  const auto no_result = model::Sparse(model::Note{"NoResult"});
  for (Plan plan = planner.pass(played, record); !plan.starts.empty(); plan = planner.pass(played, record)) {
    missed.clear();
    for (const auto [id, index] : plan.starts) {
      const model::Step& step = played.flow.spec.steps[index];
      const auto found = may_reuse(played.flow, step, record[id])
                             ? find_result(step, planner.next_job(played, record, id))
                             : std::nullopt;
      if (found && serves(*found, step, played.now)) {
        planner.reuse(played, record, id, *found);
        ++result.reused[step.name];
      } else {
        needing_jobs[id] = {
            .state = Launch::State::Blocked, .attempt = record[id].attempt + 1, .retry_at = model::Time::max()};
        record.details(id).block = no_result;
        missed.push_back(id);
      }
    }
    played.changed = missed;
  }
}

}  // namespace

Preview preview(const model::Flow& flow, model::StoredStatus stored, const Knowledge& known) {
  const DryInputs inputs(flow, known);
  const bool has_record = stored.record.has_value();
  model::Record record = has_record ? std::move(*stored.record) : adopt(flow, stored.volcano, (*inputs).jobs);
  const std::set<model::NodeId> earlier = cancellations_under_way(record);
  const std::map<model::NodeId, model::Outputs> made = products_of_runs(record);
  Planner planner;
  Plan plan = planner.pass(*inputs, record);
  // The edit of a large flow leaves its second phase to another pass. Costly `if`s are not waited for.
  if (plan.deferred) {
    Plan rest = planner.pass(*inputs, record);
    std::ranges::move(rest.changes, std::back_inserter(plan.changes));
    plan.deferred = rest.deferred;
  }

  Preview result{.changes = std::move(plan.changes), .refusals = std::move(plan.errors)};
  // To a flow with no record every step is new, even one that is stored already.
  if (!has_record)
    std::erase_if(result.changes, [](const Change& change) { return change.kind == Change::Kind::Added; });
  if (!result.refusals.empty()) return result;
  add_cancellations({*inputs, record, plan}, earlier, result);
  for (const model::NodeRecord& node : record.nodes()) {
    if (!record.in_spec(node.id)) continue;
    const std::string& step = record[node.group].name;
    if (node.run.made_from.newer != 0) result.behind_templates.insert(step);
    if (node.is_item() && node.weight() > 0) result.items[step] += node.weight();
    if (!node.is_item() && node.state == model::NodeState::Skipped) result.skipped.emplace(step, node.details.message);
  }
  add_replaced_artifacts(made, record, result);
  for (const model::NodeRecord& node : record.nodes()) {
    if (!known.on_child_edit || plan.deferred || !Pass{*inputs, record, plan}.keeps_child(node)) continue;
    known.on_child_edit(flow.spec.steps[*record.step_of(node.id)], record[node.group],
                        planner.next_job(*inputs, record, node.id));
  }
  if (known.find_result && std::ranges::any_of(flow.spec.steps, &model::Step::has_cache)) {
    Knowledge without_jobs = known;
    without_jobs.jobs = nullptr;
    play_reuse(*DryInputs(flow, without_jobs), record, known.find_result, result);
  }
  return result;
}

std::vector<ListedItem> list_items(const model::Flow& flow, model::StoredStatus stored, model::StepIndex step,
                                   const model::JobTable* jobs, model::Time now) {
  std::vector<ListedItem> items;
  if (!stored.record) return items;
  const DryInputs inputs(flow, {.jobs = jobs, .now = now});
  Planner planner;
  // Each pass that puts work off has done some.
  for (Plan plan{.wake = now}; plan.wake == now;) plan = planner.pass(*inputs, *stored.record);
  for (auto& [label, status] : planner.describe_items(*inputs, *stored.record, step)) {
    status.job = nullptr;
    const model::NodeRecord* own = stored.record->find(status.node);
    items.push_back(
        {std::move(label), status,
         own != nullptr ? *own : stored.record->backlog_of(stored.record->steps()[step])->as_item(status.node)});
    if (own != nullptr && !model::Products(*own->run.outputs).artifacts.empty())
      items.back().subfolder = model::subfolder_of(planner.next_job(*inputs, *stored.record, status.node).item);
  }
  return items;
}

}  // namespace jobflow::plan
