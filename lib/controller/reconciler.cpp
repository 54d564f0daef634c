#include "controller/reconciler.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "controller/artifacts/sweeper.hpp"

namespace jobflow::controller {
namespace {

using Urgency = StatusWriter::Urgency;

// A machine that sleeps, or whose clock is set, would stretch one long timer.
constexpr model::Duration longest_sleep = std::chrono::minutes(10);

constexpr Duration short_wait = std::chrono::milliseconds(100);
// docs/reference/limits.md states this.
constexpr std::int32_t many_live_jobs = 50;

void merge_into(std::vector<model::NodeId>& nodes, const std::vector<model::NodeId>& more) {
  if (more.empty()) return;
  nodes.insert(nodes.end(), more.begin(), more.end());
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
}

}  // namespace

Reconciler::Reconciler(Services& services, CachedFlow& cached)
    : services_(services),
      cached_(cached),
      context_(services.context, cached.flow),
      jobs_(services.jobs.of(context_.key())),
      events_(context_, services.events),
      writer_(context_, cached, services.flows, services.crd, events_),
      config_maps_(context_, services.config_maps, services.templates),
      kinds_(context_, cached.records, services.kinds, services.jobs),
      children_(context_, services.flows, jobs_),
      starter_(context_, services, cached.records, {config_maps_, kinds_, children_}),
      reader_(context_, cached.records, services.jobs),
      deleter_(context_, jobs_, reader_),
      mover_(context_, jobs_),
      successes_(context_, services.pods, cached.records, jobs_),
      held_pods_(context_, cached.records, jobs_, services.releaser),
      lingering_(context_, cached.records, jobs_),
      logs_(context_, cached.records, jobs_, services.history) {}

void Reconciler::on_change() {
  if (!news_since_) news_since_ = context_.now();
  context_.wake();
}

void Reconciler::on_job_progress() {
  if (has_overlapping_steps_) return on_change();
  context_.wake_in_batch();
}

void Reconciler::on_item_success() {
  if (!has_many_live_jobs_) return on_change();
  if (!news_since_) news_since_ = context_.now();
  context_.wake_in_batch();
}

void Reconciler::retry_blocked() {
  blocks_may_have_lifted_ = true;
  on_change();
}

void Reconciler::on_template() {
  templates_changed_ = true;
  on_change();
}

bool Reconciler::at_rest() const {
  if (has_actions_) return false;
  return idle() && !context_.awaits_reply() && !writer_.has_been_refused() && events_.idle() &&
         starter_.has_nothing_to_remember() && reader_.idle() && deleter_.idle() && mover_.idle() && !inspector_ &&
         successes_.idle() && config_maps_.idle() && !kinds_.uses_described() && children_.idle() &&
         held_pods_.idle() && lingering_.idle() && logs_.idle() && with_gone_jobs_.empty();
}

std::optional<model::Note> Reconciler::obstacle() const {
  if (auto found = services_.crd.layout()->obstacle(cached_.flow)) return found;
  if (cached_.awaited_restore) return *cached_.awaited_restore;
  if (cached_.records.unreadable().empty()) return std::nullopt;
  return model::Note{"UnreadableRecord",
                     "The flow is left alone, since its record cannot be read: " + cached_.records.unreadable()};
}

void Reconciler::reconcile() {
  if (const auto found = obstacle()) {
    has_actions_ = true;
    writer_.give_up();
    starter_.locks().step_aside();
    return events_.report_obstacle(*found);
  }
  if (!take_in_spec()) return await_lists();
  held_up_since_.reset();
  std::vector<model::NodeId> changed = gather_changes();
  plan::Findings findings = inspector_ ? inspector_->take_findings() : plan::Findings();
  merge_into(changed, successes_.review(changed, findings));
  merge_into(changed, {std::views::keys(findings).begin(), std::views::keys(findings).end()});
  model::Record& record = cached_.records.record();
  const plan::Inputs inputs{.flow = cached_.flow,
                            .jobs = jobs_,
                            .launches = starter_.launches().all(),
                            .passing_probes = passing_probes_,
                            .changed = changed,
                            .now = context_.shared.now(),
                            .stored = cached_.records.stored(),
                            .room = services_.crd.layout()->room(cached_.flow),
                            .findings = &findings,
                            .templates = services_.templates.digests(cached_.flow.meta.ns),
                            .templates_changed = std::exchange(templates_changed_, false),
                            .config_maps = &config_maps_.facts(),
                            .may_have_unseen_jobs = context_.wait_until(starter_.unseen_jobs_until())};
  const std::int64_t generation = record.flow().generation;
  const model::Phase phase = record.flow().phase;
  const plan::Plan plan = planner_.pass(inputs, record);
  has_actions_ = plan.has_actions();
  has_many_live_jobs_ = plan.live_jobs >= many_live_jobs;
  report(plan, generation, phase);

  store_results(plan);
  inspect(changed, plan);
  if (!services_.draining) act(inputs, plan);
  if (!plan.deferred) writer_.save([&] { return planner_.describe(inputs, record, plan); }, !has_actions_);
  if (plan.delete_flow && !services_.draining && !writer_.busy()) delete_flow();
  if (plan.wake) context_.wake(std::min(*plan.wake - inputs.now, longest_sleep));
  if (!plan.awaits_save && !plan.more_starts && starter_.started_all()) news_since_.reset();
  update_probes(plan);
  // The plan points into the jobs, so they go last.
  forget_gone_jobs(changed);
}

// A list that keeps failing must not keep other flows from a lock.
void Reconciler::await_lists() {
  constexpr Duration patience = std::chrono::seconds(10);
  if (!held_up_since_) held_up_since_ = context_.now();
  if (!context_.wait_until(*held_up_since_ + patience)) starter_.locks().step_aside();
}

bool Reconciler::take_in_spec() {
  const bool new_record = cached_.records.open(cached_.flow, jobs_);
  const bool new_spec = std::exchange(decodes_, cached_.decodes) != cached_.decodes;
  if (new_record) {
    events_.drop();
    starter_.locks().note_new_record();
  }
  if (new_record || new_spec) {
    planner_ = {};
    passing_probes_.clear();
    has_overlapping_steps_ = std::ranges::any_of(cached_.flow.spec.steps, &model::Step::overlaps_targets);
    jobs_.mark_all_changed();
  }
  spec_changed_ = spec_changed_ || new_spec;
  blocks_may_have_lifted_ = blocks_may_have_lifted_ || new_record || new_spec;
  if (blocks_may_have_lifted_) kinds_.review();
  if (const auto overdue = kinds_.why_overdue()) events_.report_obstacle(*overdue);
  if (kinds_.is_awaited()) return false;
  if (blocks_may_have_lifted_ || templates_changed_) config_maps_.find_names(services_.kinds);
  if (config_maps_.is_awaited()) return false;

  if (config_maps_.refresh()) templates_changed_ = blocks_may_have_lifted_ = true;
  if (std::exchange(blocks_may_have_lifted_, false)) starter_.review_blocks(spec_changed_);
  starter_.locks().take_in_news(std::exchange(spec_changed_, false));
  return true;
}

std::vector<model::NodeId> Reconciler::gather_changes() {
  deleter_.expire_requests();

  std::vector<model::NodeId> changed = jobs_.take_changed();
  merge_into(changed, starter_.launches().take_changed());
  merge_into(changed, std::exchange(probed_anew_, {}));
  return changed;
}

void Reconciler::store_results(const plan::Plan& plan) {
  const std::string& ns = cached_.flow.meta.ns;
  const model::Record& record = cached_.records.record();
  for (const model::StepResult& result : plan.results) services_.results.save(ns, result);
  for (const auto& [node, cause] : plan.failures) {
    if (cause.reason == model::failure::artifact_missing) services_.results.discard_those_in(ns, cause.message);
  }
  if (record.flow().extension(model::extension::artifact_store) != nullptr) services_.sweeper.note_change(ns);
}

void Reconciler::report(const plan::Plan& plan, std::int64_t generation_before, model::Phase phase_before) {
  const model::FlowRecord& flow = cached_.records.record().flow();
  const bool edited = generation_before != 0 && flow.generation != generation_before;
  if (edited) {
    flow_metrics::count_replan();
    events_.note_replan(flow.last_edit);
  } else if (generation_before != 0 && plan.errors.empty() && !plan.changes.empty()) {
    events_.note_replan(plan::summarize(plan.changes));
  }
  save_edits(plan, edited);
  flow_metrics::count_pass(cached_.flow.meta.ns, plan);
  cached_.phase_count.set(cached_.flow.meta.ns, flow.phase);
  events_.note_failures(cached_.records.record(), plan);
  events_.note_waits(cached_.records.record(), plan);
  for (const auto [node, index] : plan.starts) {
    const model::Step& step = cached_.flow.spec.steps[index];
    if (step.fans_out() && !step.runs_as_pod && kinds_.of(step) == model::JobKind::Batch)
      events_.note_fan_out(step.name, planner_.list_size_of(node));
  }

  const bool has_ended = flow.phase != phase_before && flow.ended();
  const Urgency urgency = has_ended || services_.draining ? Urgency::Soon : Urgency::Usual;
  writer_.note_change(edited || plan.awaits_save ? Urgency::Awaited : urgency);
}

void Reconciler::save_edits(const plan::Plan& plan, bool edited) {
  constexpr std::size_t max_summary_bytes = 1000;
  const std::int64_t generation = cached_.flow.meta.generation;
  if (cached_.edits.latest_generation() != generation) return;
  if (!edited && (plan.deferred || !cached_.edits.has_news())) return;
  const model::FlowRecord& flow = cached_.records.record().flow();
  const std::vector<store::HistoryEntry> edits = cached_.edits.take(
      generation == flow.generation ? flow.last_edit : "refused: " + model::to_string(plan.errors, max_summary_bytes));
  // An edit that is taken now may have been saved as refused.
  for (const store::HistoryEntry& edit : edits)
    services_.history.save(cached_.flow.meta.ns, edit, edited && &edit == &edits.back());
}

void Reconciler::delete_jobs(const plan::Plan& plan, std::span<const model::NodeId> changed) {
  std::vector<plan::Deletion> deletions =
      logs_.review(plan, [this](model::NodeId node) { return model::item_label(planner_.item_of(node)); });
  // Until pods have been listed, such a Job may be one whose pod has succeeded.
  const auto may_have_succeeded = [&](const plan::Deletion& each) {
    return each.kind == plan::Deletion::Kind::Stray && each.job->is_decided_by_pod && services_.pods.is_starting();
  };
  if (std::erase_if(deletions, may_have_succeeded) > 0) context_.wake(short_wait);
  deleter_.delete_jobs(deletions);
  const std::vector<plan::Deletion> lingering = lingering_.review(changed);
  if (logs_.idle()) deleter_.delete_jobs(lingering);
}

void Reconciler::delete_flow() {
  if (services_.schedules.needs_flow(cached_.flow.meta)) return context_.wake(std::chrono::seconds(1));
  if (!services_.history.is_ready_for_deletion(context_.key())) return context_.wake(short_wait);
  deleter_.delete_flow(cached_, services_.flows);
}

void Reconciler::act(const plan::Inputs& inputs, const plan::Plan& plan) {
  model::Record& record = cached_.records.record();
  delete_jobs(plan, inputs.changed);
  starter_.start(plan,
                 {.next_job = [&](model::NodeId node) { return planner_.next_job(inputs, record, node); },
                  .reuse = [&](model::NodeId node,
                               const model::StepResult& result) { planner_.reuse(inputs, record, node, result); }},
                 news_since_.value_or(context_.now()));
  starter_.locks().review(plan);
  starter_.locks().free_ended(jobs_, inputs.changed);
  if (starter_.awaits_save()) writer_.note_change(Urgency::Awaited);
  held_pods_.review(inputs.changed);
  children_.follow_suspend(inputs.changed);
  reader_.confirm(inputs.changed);
  reader_.seek(plan.missing_jobs);
  // Last among the reads, since it may have many to make.
  starter_.look_for_previous_pods();
  mover_.note(inputs.changed);
  if (plan.errors.empty() && !plan.deferred && !cached_.flow.spec.suspend) mover_.move(record);
}

void Reconciler::inspect(std::span<const model::NodeId> changed, const plan::Plan& plan) {
  if (!inspector_ && changed.empty() && plan.unread_jobs.empty()) return;
  if (!inspector_) inspector_ = std::make_unique<Inspector>(context_, services_.symptoms, cached_.records, jobs_);
  inspector_->follow(changed, plan);
  if (inspector_->idle() && plan.unread_jobs.empty()) inspector_.reset();
}

void Reconciler::update_probes(const plan::Plan& plan) {
  if (plan.deferred && !plan.unread_jobs.empty()) return;
  if (plan.probes.empty()) probes_.reset();
  if (!plan.probes.empty() && !probes_) probes_ = std::make_unique<FlowProbes>(context_, services_.probes);
  std::set<plan::ProbeKey> passing = probes_ ? probes_->passing(plan.probes) : std::set<plan::ProbeKey>();
  for (const plan::WantedProbe& probe : plan.probes) {
    if (passing.contains(probe.key) != passing_probes_.contains(probe.key)) probed_anew_.push_back(probe.key.node);
  }
  passing_probes_ = std::move(passing);
  if (!probed_anew_.empty()) on_change();
}

// The last state of a job that is gone is needed until the stored record has it.
void Reconciler::forget_gone_jobs(std::span<const model::NodeId> changed) {
  const auto gone_job_of = [&](model::NodeId node) -> const model::Job* {
    const auto jobs = jobs_.of(node);
    const auto found = std::ranges::find(jobs, model::Presence::Gone, &model::Job::presence);
    return found == jobs.end() ? nullptr : &*found;
  };
  std::vector<model::NodeId> more;
  std::ranges::copy_if(changed, std::back_inserter(more), gone_job_of);
  merge_into(with_gone_jobs_, more);
  std::erase_if(with_gone_jobs_, [&](model::NodeId node) {
    // A create's reply could otherwise bring the job back.
    if (!cached_.records.holds(node) || starter_.launches().is_creating(node)) return false;
    if (successes_.awaits(node)) return false;
    const model::NodeRecord* recorded = cached_.records.find(node);
    const bool is_live = recorded != nullptr && recorded->state == model::NodeState::Live;
    if (is_live && std::ranges::any_of(jobs_.of(node), &model::Job::has_result_in_pods)) return false;
    while (const model::Job* job = gone_job_of(node)) jobs_.erase(*job);
    return true;
  });
}

}  // namespace jobflow::controller
