#include "plan/observe/adopt.hpp"

#include <fmt/core.h>

#include "model/names.hpp"
#include "plan/observe/attempts.hpp"

namespace jobflow::plan {

model::Record adopt(const model::Flow& flow, const model::VolcanoStatus& status, const model::JobTable& jobs) {
  model::Record record;
  record.change_flow().phase = status.phase;
  std::vector<const model::Job*> existing;
  for (const model::Job& job : jobs.all()) existing.push_back(&job);
  record_new_jobs(record, flow, std::move(existing));

  // A job that still exists speaks for itself. Volcano's status speaks for the others.
  StepLookup steps(flow.spec);
  const std::string prefix = model::plain_job_name(flow.meta.name, "");
  const auto recall = [&](const std::string& job) -> std::optional<model::NodeId> {
    if (!job.starts_with(prefix)) return std::nullopt;
    const std::string name = job.substr(prefix.size());
    const model::NodeId id = model::node_id(name);
    const model::NodeRecord* known = record.find(id);
    if (steps.find(id) == nullptr || (known != nullptr && known->attempt != 0)) return std::nullopt;
    record_adopted(record, steps, name, job);
    return id;
  };
  const auto recall_success = [&](const std::string& job) {
    if (const auto id = recall(job)) record.succeed(*id, std::nullopt);
  };
  const auto recall_failure = [&](const std::string& job, std::string_view reason) {
    if (const auto id = recall(job)) {
      record.fail_attempt(*id, {std::string(reason), fmt::format("Job {} failed before the takeover", job)}, {});
    }
  };
  if (status.phase == model::Phase::Succeed) {
    for (const model::Step& step : flow.spec.steps) recall_success(prefix + step.name);
  }
  for (const std::string& job : status.completed_jobs) recall_success(job);
  for (const std::string& job : status.failed_jobs) recall_failure(job, model::failure::other);
  for (const std::string& job : status.terminated_jobs) recall_failure(job, model::failure::terminated);
  for (const std::string& job : status.live_jobs) recall(job);
  list_steps_without_spec(record);
  return record;
}

}  // namespace jobflow::plan
