// Takes over a flow that has no record.
#include <fmt/core.h>

#include "api/names.hpp"
#include "plan/attempts.hpp"
#include "plan/planner.hpp"

namespace jobflow::plan {

api::Record adopt(const api::Flow& flow, const api::VolcanoStatus& status, std::span<const api::Job> jobs) {
  api::Record record;
  record.phase = status.phase;
  std::vector<const api::Job*> existing;
  for (const api::Job& job : jobs) {
    if (job.presence != api::Presence::Creating) existing.push_back(&job);
  }
  record_new_jobs(record, flow, std::move(existing));

  // A job that still exists speaks for itself. Volcano's status speaks for the others.
  SpecLookup spec(flow.spec);
  const std::string prefix = api::plain_job_name(flow.meta.name, "");
  const auto recall = [&](const std::string& job, api::Progress progress, std::string_view failure = {}) {
    if (!job.starts_with(prefix)) return;
    const std::string name = job.substr(prefix.size());
    const auto known = record.find(api::step_key(name));
    if (spec.find(api::step_key(name)) == nullptr || (known && record.steps[*known].attempt != 0)) return;
    api::StepRecord& step = record_adopted(record, spec, name, job);
    step.progress = progress;
    if (!failure.empty()) step.note = {std::string(failure), fmt::format("Job {} failed before the takeover", job)};
  };
  if (status.phase == api::Phase::Succeed) {
    for (const api::Step& step : flow.spec.steps) recall(prefix + step.name, api::Progress::Succeeded);
  }
  for (const std::string& job : status.completed_jobs) recall(job, api::Progress::Succeeded);
  for (const std::string& job : status.failed_jobs) recall(job, api::Progress::Unjudged, api::failure::other);
  for (const std::string& job : status.terminated_jobs) recall(job, api::Progress::Unjudged, api::failure::terminated);
  for (const std::string& job : status.live_jobs) recall(job, api::Progress::Live);
  return record;
}

}  // namespace jobflow::plan
