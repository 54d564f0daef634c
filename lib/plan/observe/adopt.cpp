// Takes over a flow that has no record.
#include <fmt/core.h>

#include "model/names.hpp"
#include "plan/observe/attempts.hpp"
#include "plan/planner.hpp"

namespace jobflow::plan {

model::Record adopt(const model::Flow& flow, const model::VolcanoStatus& status, std::span<const model::Job> jobs) {
  model::Record record;
  record.phase = status.phase;
  std::vector<const model::Job*> existing;
  for (const model::Job& job : jobs) {
    if (job.presence != model::Presence::Creating) existing.push_back(&job);
  }
  record_new_jobs(record, flow, std::move(existing));

  // A job that still exists speaks for itself. Volcano's status speaks for the others.
  SpecLookup spec(flow.spec);
  const std::string prefix = model::plain_job_name(flow.meta.name, "");
  const auto recall = [&](const std::string& job, model::Progress progress, std::string_view failure = {}) {
    if (!job.starts_with(prefix)) return;
    const std::string name = job.substr(prefix.size());
    const auto known = record.find(model::step_key(name));
    if (spec.find(model::step_key(name)) == nullptr || (known && record.steps[*known].attempt != 0)) return;
    model::StepRecord& step = record_adopted(record, spec, name, job);
    step.progress = progress;
    if (!failure.empty()) step.note = {std::string(failure), fmt::format("Job {} failed before the takeover", job)};
  };
  if (status.phase == model::Phase::Succeed) {
    for (const model::Step& step : flow.spec.steps) recall(prefix + step.name, model::Progress::Succeeded);
  }
  for (const std::string& job : status.completed_jobs) recall(job, model::Progress::Succeeded);
  for (const std::string& job : status.failed_jobs) recall(job, model::Progress::Unjudged, model::failure::other);
  for (const std::string& job : status.terminated_jobs)
    recall(job, model::Progress::Unjudged, model::failure::terminated);
  for (const std::string& job : status.live_jobs) recall(job, model::Progress::Live);
  return record;
}

}  // namespace jobflow::plan
