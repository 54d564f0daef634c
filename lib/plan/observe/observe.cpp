#include "plan/observe/observe.hpp"

#include <fmt/core.h>

#include "plan/observe/attempts.hpp"
#include "plan/observe/findings.hpp"
#include "plan/reuse/reuse.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;

void note_phase(Pass& pass, const model::Job& job) {
  if (pass.record[job.node].is_item()) return;
  std::vector<model::PhaseChange>& history = pass.record.details(job.node).history;
  if (job.volcano_phase.empty() || (!history.empty() && history.back().volcano_phase == job.volcano_phase)) return;
  if (history.size() == model::max_phase_changes) history.erase(history.begin());
  history.push_back({job.volcano_phase, job.changed.value_or(pass.in.now)});
}

// A job whose pod is replaced is not Running for a while, and its clock goes on all the same.
void note_running_time(Pass& pass, const model::Job& job) {
  const model::Run& run = pass.record[job.node].run;
  const bool ticks = run.running_since != model::Time();
  if (ticks && job.ended()) {
    pass.out.run_times.push_back(job.changed.value_or(pass.in.now) - run.running_since);
    pass.record.set_running_since(job.node, {}, false);
  } else if (ticks ? job.in_queue : job.phase == model::JobPhase::Running) {
    if (!run.was_running) pass.out.wait_times.push_back(job.changed.value_or(pass.in.now) - job.created);
    pass.record.set_running_since(job.node, ticks ? model::Time() : pass.in.now, pass.spec().has_step_timeouts);
  }
}

void follow_live_job(Pass& pass, const model::Job& job) {
  note_phase(pass, job);
  note_running_time(pass, job);
  if (job.has_result_in_pods() || job.has_artifacts()) return;
  if (job.phase == model::JobPhase::Succeeded) {
    if (!doubts_success(pass, job)) record_success(pass, job, {});
  } else if (job.presence == model::Presence::Gone) {
    pass.record.fail_attempt(
        job.node,
        {std::string(model::failure::job_deleted), fmt::format("Job {} was deleted before it ended", job.name)},
        pass.in.now);
  }
}

// The stored history can stop short of an end that is recorded. But a watch that lags can show the end of a job that
// was given up as deleted, and a create that lands late makes a second job of that name, whose end is not the step's.
bool lacks_end_of_its_job(const model::NodeRecord& node) {
  constexpr std::array<std::string_view, 3> ends = {"Completed", "Failed", "Terminated"};
  const auto& history = node.details.history;
  if (!history.empty() && std::ranges::count(ends, *history.back().volcano_phase) > 0) return false;
  return node.has_run() && node.state != NodeState::Cancelled && node.reason != model::failure::job_deleted;
}

}  // namespace

void observe(Pass& pass, std::span<const model::NodeId> changed) {
  std::vector<const model::Job*> unrecorded;
  for (const model::NodeId id : changed) {
    const model::NodeRecord* node = pass.record.find(id);
    for (const model::Job& job : pass.in.jobs.of(id)) {
      if (node == nullptr || job.attempt > node->attempt) unrecorded.push_back(&job);
    }
  }
  record_new_jobs(pass.record, pass.in.flow, std::move(unrecorded));

  for (const model::NodeId id : changed) {
    const model::NodeRecord* node = pass.record.find(id);
    const model::Job* job = node != nullptr ? pass.latest_job(*node) : nullptr;
    if (job == nullptr) continue;
    if (node->state == NodeState::Live) {
      follow_live_job(pass, *job);
    } else if (job->ended() && lacks_end_of_its_job(*node)) {
      note_phase(pass, *job);
    }
    if (node->cancelling && job->presence == model::Presence::Gone) pass.record.finish_cancelling(id, true);
  }
}

}  // namespace jobflow::plan
