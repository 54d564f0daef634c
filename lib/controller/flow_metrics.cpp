#include "controller/flow_metrics.hpp"

#include <algorithm>

#include "base/metrics.hpp"
#include "model/status.hpp"

namespace jobflow::controller::flow_metrics {
namespace {

// Series last as long as the process, so those of any more namespaces are counted together.
constexpr std::size_t max_namespaces = 1000;

using ByPhase = std::array<prometheus::Gauge*, 4>;
// The series for false, and that for true.
using ByResult = std::array<prometheus::Counter*, 2>;

ByPhase by_phase(const std::string& name, const std::string& help, MetricLabels labels) {
  ByPhase gauges{};
  for (std::size_t phase = 0; phase < gauges.size(); ++phase) {
    labels["phase"] = model::to_string(static_cast<model::Phase>(phase));
    gauges.at(phase) = &gauge(name, help, labels);
  }
  return gauges;
}

ByResult by_result(const std::string& name, const std::string& help, const std::string& ns, const char* bad,
                   const char* good) {
  return {&counter(name, help, {{"namespace", ns}, {"result", bad}}),
          &counter(name, help, {{"namespace", ns}, {"result", good}})};
}

double in_seconds(model::Duration duration) {
  return std::max(std::chrono::duration<double>(duration).count(), 0.0);
}

struct Series {
  ByPhase flows = by_phase("jobflow_flows", "Flows that this replica runs, by phase.", {});
  prometheus::Gauge& lock_waiters =
      gauge("jobflow_steps_waiting_for_lock", "Steps and items that are in line for a lock.");
  prometheus::Counter& replans = counter("jobflow_replans_total", "Edits of a spec that were applied.");
  prometheus::Counter& reruns = counter("jobflow_reruns_total", "Steps that an edit made run again.");
  prometheus::Histogram& start_delay =
      histogram("jobflow_step_start_delay_seconds", "From the news that let a step start until its job existed.");
};

Series& series() {
  static Series all;
  return all;
}

}  // namespace

struct OfNamespace {
  std::string ns;
  ByPhase flows =
      by_phase("jobflow_namespace_flows", "Flows that this replica runs, by namespace and phase.", {{"namespace", ns}});
  prometheus::Counter& failures =
      counter("jobflow_failed_attempts_total", "Attempts that have failed.", {{"namespace", ns}});
  prometheus::Histogram& waits =
      long_histogram("jobflow_step_wait_seconds", "From a job's creation until it ran.", {{"namespace", ns}});
  prometheus::Histogram& runs =
      long_histogram("jobflow_step_run_seconds", "From when a job ran until it ended by itself.", {{"namespace", ns}});
  ByResult lookups =
      by_result("jobflow_cache_lookups_total", "Steps and items that looked for a stored result.", ns, "miss", "hit");
  ByResult result_writes =
      by_result("jobflow_cache_writes_total", "Results that were to be stored.", ns, "lost", "stored");
  ByResult scheduled_times =
      by_result("jobflow_scheduled_times_total", "Times of schedules that have passed.", ns, "missed", "run");
};

namespace {

OfNamespace& of(const std::string& ns) {
  static std::map<std::string, OfNamespace> all;
  if (const auto found = all.find(ns); found != all.end()) return found->second;
  const std::string label = all.size() < max_namespaces ? ns : "(others)";
  return all.contains(label) ? all.at(label) : all.emplace(label, OfNamespace{label}).first->second;
}

}  // namespace

void declare(const std::string& ns) {
  of(ns);
}

void declare() {
  series();
}

void PhaseCount::set(const std::string& ns, model::Phase phase) {
  if (series_ != nullptr && phase_ == phase) return;
  clear();
  series_ = &of(ns);
  phase_ = phase;
  add(1);
}

void PhaseCount::clear() {
  if (series_ != nullptr) add(-1);
  series_ = nullptr;
}

void PhaseCount::add(double flows) {
  for (const ByPhase* gauges : {&series().flows, &series_->flows})
    gauges->at(static_cast<std::size_t>(phase_))->Increment(flows);
}

void count_lock_waiters(int change) {
  series().lock_waiters.Increment(change);
}

void count_replan() {
  series().replans.Increment();
}

void count_pass(const std::string& ns, const plan::Plan& plan) {
  for (const plan::Change& change : plan.changes) {
    if (plan.errors.empty() && change.kind == plan::Change::Kind::Rerun)
      series().reruns.Increment(static_cast<double>(std::max<std::size_t>(change.items, 1)));
  }
  if (!plan.failed.empty()) of(ns).failures.Increment(static_cast<double>(plan.failed.size()));
  for (const model::Duration time : plan.wait_times) of(ns).waits.Observe(in_seconds(time));
  for (const model::Duration time : plan.run_times) of(ns).runs.Observe(in_seconds(time));
}

void count_lookup(const std::string& ns, bool hit) {
  of(ns).lookups.at(hit ? 1 : 0)->Increment();
}

void count_result_write(const std::string& ns, bool stored) {
  of(ns).result_writes.at(stored ? 1 : 0)->Increment();
}

void count_scheduled_times(const std::string& ns, bool run, std::size_t times) {
  of(ns).scheduled_times.at(run ? 1 : 0)->Increment(static_cast<double>(times));
}

void count_start(Duration delay) {
  series().start_delay.Observe(std::chrono::duration<double>(delay).count());
}

}  // namespace jobflow::controller::flow_metrics
