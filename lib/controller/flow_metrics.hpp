// The metrics that are particular to JobFlows. None has a label for each flow.
#pragma once

#include "base/loop.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller::flow_metrics {

struct OfNamespace;

// Creates every series that has no namespace, so that each is there before it first counts.
void declare();
// Creates the series of one namespace, for the same reason.
void declare(const std::string& ns);

// Counts one flow in the gauge of its phase, until this object is cleared or destroyed.
class PhaseCount {
 public:
  PhaseCount() = default;
  PhaseCount(const PhaseCount&) = delete;
  PhaseCount& operator=(const PhaseCount&) = delete;
  ~PhaseCount() { clear(); }

  void set(const std::string& ns, model::Phase phase);
  void clear();

 private:
  void add(double flows);

  OfNamespace* series_ = nullptr;  // null while it is not counted
  model::Phase phase_ = model::Phase::Pending;
};

void count_replan();
void count_lock_waiters(int change);
void count_pass(const std::string& ns, const plan::Plan& plan);
void count_start(Duration delay);
void count_lookup(const std::string& ns, bool hit);
void count_result_write(const std::string& ns, bool stored);
void count_scheduled_times(const std::string& ns, bool run, std::size_t times);

}  // namespace jobflow::controller::flow_metrics
