#include "controller/diagnose/diagnoser.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>
#include <utility>

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;
using Objects = SymptomSource::Objects;

// With the delays of the watch and the status, these keep within the 15 seconds of the reference.
constexpr Duration patience = 5s;
constexpr Duration patience_while_running = 8s;
// Each look is a walk of all suspects.
constexpr Duration least_spacing = 1s;

}  // namespace

bool has_rule_on_disruption(const model::FlowSpec& spec) {
  return std::ranges::any_of(spec.failure.rules, [](const model::FailureRule& rule) {
    return std::ranges::count(rule.reasons, model::failure::disrupted) > 0;
  });
}

Diagnoser::~Diagnoser() {
  for (const auto& [source, use] : watches_) use.watch->listeners.erase(this);
}

const model::Job* Diagnoser::live_job(model::NodeId node) const {
  const model::NodeRecord* recorded = records_.find(node);
  if (recorded == nullptr || recorded->state != model::NodeState::Live) return nullptr;
  const auto jobs = jobs_.of(node);
  const auto found = std::ranges::find(jobs, recorded->attempt, &model::Job::attempt);
  // A child flow explains itself.
  return found == jobs.end() || found->kind->pod_job_label.empty() ? nullptr : &*found;
}

void Diagnoser::follow(std::span<const model::NodeId> changed) {
  const bool watches_all = has_rule_on_disruption(context_.flow.spec);
  for (const model::NodeId node : changed) {
    const model::Job* job = live_job(node);
    if (job == nullptr || (!job->may_be_stuck() && !watches_all)) {
      suspects_.erase(node);
      continue;
    }
    if (watches_all) watch(pods_of(job->kind));
    Instant& late = suspects_.try_emplace(node, Instant::max()).first->second;
    const Duration wait = job->phase == model::JobPhase::Running ? patience_while_running : patience;
    late = job->may_be_stuck() ? std::min(late, context_.now() + wait) : Instant::max();
    if (job->may_be_stuck()) examine_at(late);
  }
  // To close the watches that the others do not need.
  if (!watches_.empty() && !changed.empty()) examine_at(context_.now() + patience);
}

void Diagnoser::examine_at(Instant time) {
  time = std::max(time, context_.now() + least_spacing);
  if (next_look_ && *next_look_ <= time) return;
  next_look_ = time;
  timer_ = context_.shared.loop.after(time - context_.now(), [this] { examine(); });
}

void Diagnoser::examine() {
  next_look_.reset();
  const bool watches_all = has_rule_on_disruption(context_.flow.spec);
  for (const auto& [node, late] : suspects_) {
    const model::Job* job = live_job(node);
    if (job != nullptr && watches_all) watch(pods_of(job->kind));
    if (job == nullptr || !job->may_be_stuck() || late == Instant::max()) continue;
    if (late > context_.now()) {
      examine_at(late);
    } else if (const Diagnosis found = diagnose(*job);
               found && (found->fatal || found->note != records_.find(node)->note())) {
      plan::Finding& finding = findings_[node] = {job->attempt, found->note};
      if (found->fatal) finding.result = model::Failure{found->note};
    }
  }
  for (auto each = watches_.begin(); each != watches_.end();) {
    const bool needed = std::exchange(each->second.needed, false);
    if (!needed) each->second.watch->listeners.erase(this);
    each = needed ? std::next(each) : watches_.erase(each);
  }
  if (!findings_.empty()) context_.wake();
}

SymptomWatch& Diagnoser::watch(const SymptomSource& source) {
  Use& use = watches_[source];
  if (!use.watch) {
    use.watch = shared_.open(source, context_.flow.meta.ns);
    use.watch->listeners[this] = [this] { examine_at(context_.now()); };
  }
  use.needed = true;
  return *use.watch;
}

// The sources that it may come to are opened together, so that their lists overlap.
Diagnoser::Diagnosis Diagnoser::diagnose(const model::Job& job) {
  const bool is_volcano = job.kind == model::JobKind::Volcano;
  if (job.in_queue && !is_volcano) return ask({Objects::Workloads}, job);
  const bool has_pod_group = is_volcano && job.phase == model::JobPhase::Pending;
  if (has_pod_group) watch({Objects::PodGroups});
  if (job.pods != model::PodReadiness::Unknown) watch({Objects::Events});

  Diagnosis found = ask(pods_of(job.kind), job);
  const auto is_inconclusive = [&] { return found && found->note.reason.empty(); };
  if (is_inconclusive() && job.pods != model::PodReadiness::Unknown) found = ask_events(job);
  if (is_inconclusive() && has_pod_group) found = ask({Objects::PodGroups}, job);
  return found;
}

Diagnoser::Diagnosis Diagnoser::ask(const SymptomSource& source, const model::Job& job) {
  const SymptomWatch& symptoms = watch(source);
  if (!symptoms.synced()) return std::nullopt;
  for (const jobs::Symptom* symptom : symptoms.find(job.name)) {
    if (symptom->is_about(job) && !symptom->note.reason.empty()) return *symptom;
  }
  return jobs::Symptom();
}

// An Event outlasts its cause, so it counts only while the pod is still being set up, or the job still lacks pods.
Diagnoser::Diagnosis Diagnoser::ask_events(const model::Job& job) {
  const SymptomWatch& events = watch({Objects::Events});
  if (!events.synced()) return std::nullopt;
  std::int64_t pods_being_set_up = 0;
  for (const jobs::Symptom* pod : watch(pods_of(job.kind)).find(job.name)) {
    if (!pod->is_about(job)) continue;
    ++pods_being_set_up;
    const auto found = events.find(pod->pod);
    if (!found.empty() && found.back()->time >= pod->time) return *found.back();
  }
  std::int64_t pods_wanted = 0;
  for (const model::Task& task : job.tasks) pods_wanted += task.pods;
  if (job.pods != model::PodReadiness::Missing || pods_being_set_up >= pods_wanted) return jobs::Symptom();

  const auto own = events.find(job.name);
  if (!own.empty() && own.back()->is_about(job)) return *own.back();
  // A JobSet's pods are created by its Jobs.
  for (const model::Task& task : job.kind == model::JobKind::JobSet ? job.tasks : std::vector<model::Task>()) {
    for (const jobs::Symptom* event : std::views::reverse(events.find(fmt::format("{}-{}-", job.name, *task.name)))) {
      if (event->note.reason == "FailedCreate" && event->time >= job.created) return *event;
    }
  }
  return jobs::Symptom();
}

const jobs::Symptom* Diagnoser::disruption_of(const model::Job& job) const {
  const auto use = watches_.find(pods_of(job.kind));
  return use == watches_.end() ? nullptr : use->second.watch->disruption_of(job);
}

}  // namespace jobflow::controller
