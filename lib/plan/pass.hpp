// The state that the planner's units share during one pass, and the units in the order in which they run.
#pragma once

#include <vector>

#include "plan/planner.hpp"

namespace jobflow::plan {

struct StepJobs {
  const model::Job* latest = nullptr;
  bool any = false;
  bool live = false;
  bool creating = false;
};

struct Pass {
  const Inputs& in;
  model::Record& record;
  Plan& out;
  std::vector<StepJobs> jobs;  // for each step of the record
  bool jobs_known = true;      // else every recorded job is taken to exist

  const model::FlowSpec& spec() const { return in.flow.spec; }
  const model::Graph& graph() const { return in.flow.graph; }
  // Whether pods of the step may be running.
  bool occupied(model::StepIndex index) const {
    const model::StepRecord& step = record.steps[index];
    return jobs[index].live || step.cancelling || step.progress == model::Progress::Live;
  }
  void wake_at(model::Time time) const {
    if (!out.wake || time < *out.wake) out.wake = time;
  }
};

// observe.cpp: records what the jobs have done. Needs no valid spec.
void observe(Pass& pass);
// Fills Pass::jobs anew, as is needed whenever steps have moved.
void index_jobs(Pass& pass);

// replan.cpp: applies a new generation, or refuses it. After a success, record and spec have the same steps.
bool is_edited(const Pass& pass);
Edit replan(Pass& pass);
// Applies the same spec again, to jobs that were recorded late.
std::vector<Change> recheck(Pass& pass);

// pins.cpp: the rules on updates that admission may have missed.
model::Errors check_pins(Pass& pass);

// retry.cpp: turns each failed attempt into a retry, a failure or a success.
void judge_failures(Pass& pass);

// schedule.cpp: skips, cancels and starts steps. Returns what halts the flow.
model::Skip schedule(Pass& pass);

// phase.cpp
void update_phase(Pass& pass, model::Skip halt);

// cleanup.cpp: deletes jobs, and the flow.
void clean_up(Pass& pass);

}  // namespace jobflow::plan
