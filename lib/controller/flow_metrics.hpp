// The metrics that are particular to JobFlows. None has a label for each flow.
#pragma once

#include "base/loop.hpp"
#include "model/record/record.hpp"
#include "plan/edit/change.hpp"

namespace jobflow::controller::flow_metrics {

// Creates every series, so that each is there before it first counts.
void declare();
// Counts one flow under its phase, for as long as it lives.
class PhaseCount {
 public:
  PhaseCount() = default;
  PhaseCount(const PhaseCount&) = delete;
  PhaseCount& operator=(const PhaseCount&) = delete;
  ~PhaseCount() { set(std::nullopt); }

  void set(std::optional<model::Phase> phase);

 private:
  std::optional<model::Phase> phase_;
};

void count_replan();
void count_lookup(bool hit);
void count_result_write(bool stored);
void count_scheduled_times(bool run, std::size_t times);
void count_reruns(const std::vector<plan::Change>& changes);
void count_start(Duration delay);

}  // namespace jobflow::controller::flow_metrics
