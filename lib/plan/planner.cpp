#include "plan/planner.hpp"

#include <algorithm>

#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

bool is_creating(const model::Job& job) {
  return job.presence == model::Presence::Creating;
}

// Whether the record now follows the spec.
bool follow_spec(Pass& pass) {
  Plan& out = pass.out;
  out.errors = pass.in.flow.errors.empty() ? check_pins(pass) : pass.in.flow.errors;
  if (!out.errors.empty()) return false;
  if (!is_edited(pass)) {
    judge_failures(pass);
    if (pass.record.recheck) out.changes = recheck(pass);
    return true;
  }
  // What an edit does to a step depends on whether it has started.
  out.deferred = std::ranges::any_of(pass.in.jobs, is_creating);
  if (out.deferred) return false;
  Edit edit = replan(pass);
  out.errors = std::move(edit.refusals);
  if (out.errors.empty()) out.changes = std::move(edit.changes);
  return out.errors.empty();
}

void list_jobs(Pass& pass) {
  pass.out.latest.reserve(pass.jobs.size());
  for (model::StepIndex index = 0; index < pass.jobs.size(); ++index) {
    const model::StepRecord& step = pass.record.steps[index];
    const model::Job* job = pass.jobs[index].latest;
    pass.out.latest.push_back(job);
    if (job == nullptr && (step.progress == model::Progress::Live || step.cancelling))
      pass.out.lookups.push_back(step.job);
  }
}

}  // namespace

Plan plan(const Inputs& inputs, model::Record& record) {
  Plan out;
  Pass pass{inputs, record, out};
  observe(pass);
  if (follow_spec(pass)) {
    update_phase(pass, schedule(pass));
    clean_up(pass);
  } else {
    out.holds.assign(record.present, Hold::InvalidSpec);
    // No create is tried now, so nothing would tell when a block's cause has gone.
    if (!out.deferred) {
      for (model::StepRecord& step : record.steps) step.block.reset();
    }
  }
  list_jobs(pass);
  return out;
}

}  // namespace jobflow::plan
