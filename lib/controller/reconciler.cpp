#include "controller/reconciler.hpp"

#include <algorithm>

#include "controller/flow_metrics.hpp"
#include "controller/save/flow_events.hpp"
#include "store/volcano/additions.hpp"

namespace jobflow::controller {
namespace {

// For one flow, so that its thousands of creates never stand between a small flow and the server.
constexpr std::size_t max_creates = 12;
constexpr std::size_t refill_creates_at = 4;
constexpr Duration pace_per_step = std::chrono::microseconds(20);

std::optional<kube::Event> why_left_alone(const FlowState& state, store::Dialect dialect) {
  // A write under the stock CRD would drop for good the fields that it hides.
  if (state.flow.lost_additions || (dialect == store::Dialect::Stock && store::uses_additions(state.flow.spec))) {
    return kube::Event{true, "FieldsDropped", "Plan",
                       "The flow is left alone, since Volcano's stock CRD has dropped fields of its spec. Apply "
                       "manifests/volcano/crds and, if the flow was changed meanwhile, its own file"};
  }
  if (state.unreadable.empty()) return std::nullopt;
  return kube::Event{true, "UnreadableRecord", "Plan",
                     "The flow is left alone, since its record cannot be read: " + state.unreadable};
}

bool begun_by_volcano(const model::VolcanoStatus& status, const FlowJobs& jobs) {
  return status.phase != model::Phase::Pending ||
         std::ranges::any_of(jobs.all(), [](const model::Job& job) { return job.started == nullptr; });
}

void report(FlowState& state, const plan::Plan& plan, std::int64_t generation_before, model::Phase phase_before) {
  const model::Record& record = *state.record;
  const bool edited = generation_before != 0 && record.generation != generation_before;
  if (edited) {
    flow_metrics::count_replan();
    note_replan(state, record.last_edit);
  } else if (generation_before != 0 && !plan.changes.empty()) {
    note_replan(state, plan::summarize(plan.changes));
  }
  flow_metrics::count_reruns(plan.changes);
  flow_metrics::count_as(state, record.phase);
  note_failures(state, plan);
  const bool has_ended = record.phase != phase_before && record.completion_time;
  state.saving.urgent = state.saving.urgent || edited || has_ended || plan.awaits_save;
}

// The last state of a job that is gone is needed until the stored record has it.
void forget_gone_jobs(const FlowState& state, FlowJobs& jobs) {
  jobs.erase_if([&](const model::Job& job) {
    if (job.presence != model::Presence::Gone) return false;
    const auto index = state.record->find(job.key);
    return !index || state.record->steps[*index].changed_at <= state.saving.stored;
  });
}

}  // namespace

Reconciler::Reconciler(const Context& context, FlowCache& flows, JobCache& jobs, TemplateCache& templates,
                       InstalledCrd& crd, net::NetworkProbe& network)
    : context_(context),
      crd_(crd),
      jobs_(jobs),
      events_(context.api, context.loop, std::string(model::operator_name), context.options.instance),
      probe_sources_(context, network),
      starter_(context, flows, jobs, templates),
      reader_(context, flows, jobs),
      deleter_(context, flows, jobs),
      writer_(context, flows, crd, events_) {}

void Reconciler::reconcile(FlowState& state) {
  if (const auto obstacle = why_left_alone(state, *crd_.dialect())) {
    state.saving.dirty_since.reset();
    if (!std::exchange(state.left_alone, true)) announce(events_, state, *obstacle);
    return;
  }
  state.left_alone = false;
  FlowJobs& jobs = jobs_.of(state.uid(), state.flow.meta.ns);
  prepare_record(state, jobs);
  const std::int64_t generation = state.record->generation;
  const model::Phase phase = state.record->phase;
  const plan::Plan plan = make_plan(state, jobs);
  report(state, plan, generation, phase);

  std::vector<model::Job> creating;
  if (draining_) {
    state.saving.urgent = true;
  } else {
    act(state, jobs, plan, creating);
  }
  writer_.save(state, plan);
  if (plan.delete_flow && !draining_ && !state.saving.busy) deleter_.delete_flow(state);
  schedule_next(state, plan);

  // The plan points into the jobs, so they change last.
  forget_gone_jobs(state, jobs);
  for (model::Job& job : creating) {
    if (const model::Job* namesake = jobs.find(job.kind, job.name)) jobs.erase(*namesake);
    jobs.add(std::move(job));
  }
}

void Reconciler::prepare_record(FlowState& state, const FlowJobs& jobs) const {
  if (!state.record) {
    state.record = plan::adopt(state.flow, *state.volcano, jobs.all());
    state.record->stock_defaults = begun_by_volcano(*state.volcano, jobs);
    state.volcano.reset();
  }
  state.planned = true;
  if (crd_.dialect() == store::Dialect::Stock) state.record->stock_defaults = true;
  if (!std::exchange(state.retry_blocked, false)) return;
  for (model::StepRecord& step : state.record->steps) {
    if (step.block) step.block->retry_at = {};
  }
}

plan::Plan Reconciler::make_plan(FlowState& state, const FlowJobs& jobs) {
  const Activity& activity = state.activity;
  const bool may_start = !draining_ && activity.paused_until <= context_.loop.now();
  const auto probe = [&](model::StepIndex step, const model::Job& target) {
    if (!state.probes) state.probes = std::make_shared<FlowProbes>(probe_sources_, state.flow.meta);
    return state.probes->ask(*state.flow.spec.steps[step].depends_on.probe, target);
  };
  plan::Plan plan =
      plan::plan({.flow = state.flow,
                  .jobs = jobs.all(),
                  .now = context_.now(),
                  .stored = state.saving.stored,
                  .start_budget = may_start ? max_creates - std::min(activity.creates.size(), max_creates) : 0,
                  .record_room = model::record_room(state.flow, crd_.dialect() == store::Dialect::Stock),
                  .probe = probe},
                 *state.record);
  if (state.probes && !state.probes->end_pass()) state.probes.reset();
  return plan;
}

void Reconciler::act(FlowState& state, FlowJobs& jobs, const plan::Plan& plan, std::vector<model::Job>& creating) {
  for (const plan::Start& start : plan.starts) {
    if (auto job = starter_.start(state, start)) creating.push_back(std::move(*job));
  }
  starter_.review_blocks(state, plan);
  deleter_.delete_jobs(state, jobs, plan.deletions);
  reader_.confirm(state, jobs);
  reader_.seek(state, plan.lookups);
  // A step that was blocked just now may have held a slot that another can use.
  if (creating.size() < plan.starts.size()) context_.wake(state.uid());
}

void Reconciler::schedule_next(FlowState& state, const plan::Plan& plan) const {
  const Instant now = context_.loop.now();
  state.next_pass = now + pace_per_step * state.record->present;
  state.activity.more_to_send = plan.more_starts || plan.deletions.size() > state.activity.deletes;
  if (!plan.more_starts && !plan.awaits_save) state.stirred_at.reset();
  if (state.activity.paused_until > now) context_.schedule(state.uid(), state.activity.paused_until - now);
  // A machine that sleeps, or whose clock is set, would stretch one long timer.
  constexpr model::Duration longest_sleep = std::chrono::minutes(10);
  if (plan.wake) context_.schedule(state.uid(), std::min(*plan.wake - context_.now(), longest_sleep));
}

Duration Reconciler::pace(const FlowState& state) const {
  const Activity& activity = state.activity;
  const bool running_dry = activity.more_to_send && activity.creates.size() + activity.deletes <= refill_creates_at &&
                           activity.paused_until <= context_.loop.now();
  return running_dry || draining_ ? Duration::zero() : state.next_pass - context_.loop.now();
}

}  // namespace jobflow::controller
