#include "controller/flow_metrics.hpp"

#include <algorithm>

#include "base/metrics.hpp"
#include "model/status.hpp"

namespace jobflow::controller::flow_metrics {
namespace {

prometheus::Gauge* flows_in(model::Phase phase) {
  return &gauge("jobflow_flows", "Flows that this replica runs, by phase.",
                {{"phase", std::string(model::to_string(phase))}});
}

// The series for false, and that for true.
std::array<prometheus::Counter*, 2> by_result(const std::string& name, const std::string& help, const char* bad,
                                              const char* good) {
  return {&counter(name, help, {{"result", bad}}), &counter(name, help, {{"result", good}})};
}

struct Series {
  std::array<prometheus::Counter*, 2> lookups =
      by_result("jobflow_cache_lookups_total", "Steps and items that looked for a stored result.", "miss", "hit");
  std::array<prometheus::Counter*, 2> result_writes =
      by_result("jobflow_cache_writes_total", "Results that were to be stored.", "lost", "stored");
  std::array<prometheus::Counter*, 2> scheduled_times =
      by_result("jobflow_scheduled_times_total", "Times of schedules that have passed.", "missed", "run");
  std::array<prometheus::Gauge*, 4> flows = {flows_in(model::Phase::Pending), flows_in(model::Phase::Running),
                                             flows_in(model::Phase::Succeed), flows_in(model::Phase::Failed)};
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

void declare() {
  series();
  // Dashboards for controller-runtime expect these, but a scrape is answered between two passes of the one thread.
  const MetricLabels controller{{"controller", "jobflow"}};
  const MetricLabels queue{{"controller", "jobflow"}, {"name", "jobflow"}};
  gauge("controller_runtime_max_concurrent_reconciles", "Always 1.", controller).Set(1);
  gauge("controller_runtime_active_workers", "Always 0.", controller);
  gauge("workqueue_unfinished_work_seconds", "Always 0.", queue);
  gauge("workqueue_longest_running_processor_seconds", "Always 0.", queue);
}

void PhaseCount::set(std::optional<model::Phase> phase) {
  if (phase_ == phase) return;
  if (phase_) series().flows.at(static_cast<std::size_t>(*phase_))->Decrement();
  if (phase) series().flows.at(static_cast<std::size_t>(*phase))->Increment();
  phase_ = phase;
}

void count_replan() {
  series().replans.Increment();
}

void count_reruns(const std::vector<plan::Change>& changes) {
  for (const plan::Change& change : changes) {
    if (change.kind == plan::Change::Kind::Rerun)
      series().reruns.Increment(static_cast<double>(std::max<std::size_t>(change.items, 1)));
  }
}

void count_lookup(bool hit) {
  series().lookups.at(hit ? 1 : 0)->Increment();
}

void count_result_write(bool stored) {
  series().result_writes.at(stored ? 1 : 0)->Increment();
}

void count_scheduled_times(bool run, std::size_t times) {
  series().scheduled_times.at(run ? 1 : 0)->Increment(static_cast<double>(times));
}

void count_start(Duration delay) {
  series().start_delay.Observe(std::chrono::duration<double>(delay).count());
}

}  // namespace jobflow::controller::flow_metrics
