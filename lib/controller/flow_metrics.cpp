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

struct Series {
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
    if (change.kind == plan::Change::Kind::Rerun) series().reruns.Increment(static_cast<double>(std::max<std::size_t>(change.items, 1)));
  }
}

void count_start(Duration delay) {
  series().start_delay.Observe(std::chrono::duration<double>(delay).count());
}

}  // namespace jobflow::controller::flow_metrics
