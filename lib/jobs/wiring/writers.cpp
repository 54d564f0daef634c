#include "jobs/wiring/writers.hpp"

#include <algorithm>

#include "jobs/built_in/kind.hpp"
#include "jobs/described/description.hpp"

namespace jobflow::jobs {
namespace {

using json::at;
using Restart = Writers::Restart;

// Such a kind mostly has a count of replicas and a restart policy beside each template. Without a count, it may have
// any number of pods.
Writers of_described_job(const model::KindDescription& description, json::Value& spec) {
  std::string_view holder = description.result_template;
  holder = holder.substr(0, holder.rfind('.'));
  holder.remove_prefix(std::min(std::string_view("spec.").size(), holder.size()));
  const std::vector<json::Value*> found = find_all(spec, holder);
  Writers writers{.sole_pod = false, .restart = Restart::Unknown};
  if (found.size() != 1) return writers;
  writers.sole_pod = json::integer(at(*found.front(), "replicas")) == 1;
  const std::string_view policy = json::text(at(*found.front(), "restartPolicy"));
  if (policy == "Never" || policy == "ExitCode") writers.restart = Restart::Never;
  if (policy == "OnFailure" || policy == "Always") writers.restart = Restart::InPlace;
  return writers;
}

// `holder` is the spec of a Volcano Job, or one of its tasks.
bool completes_job(const json::Value& holder) {
  return std::ranges::any_of(json::items(at(holder, "policies")),
                             [](const json::Value& rule) { return json::text(at(rule, "action")) == "CompleteJob"; });
}

}  // namespace

Writers writers_of(const model::JobKind& kind, json::Value& spec) {
  if (!kind->is_built_in) return kind->description ? of_described_job(*kind->description, spec) : Writers{false};
  json::Document object;
  json::Editor(object).copy("spec", spec);
  model::Job job;
  kind_of(kind).read_state(object, job);

  // Pods that run one after another count as several, since each must leave the files of the others alone.
  const auto replicated = json::items(at(spec, "replicatedJobs"));
  const json::Value& batch_spec = replicated.empty() ? spec : at(replicated.front(), "template", "spec");
  const bool sole_pod = job.tasks.size() == 1 && job.tasks.front().pods == 1 &&
                        json::integer(at(batch_spec, "completions")).value_or(1) == 1;
  const auto tasks = json::items(at(spec, "tasks"));
  const bool one_task_decides = tasks.size() > 1 && (completes_job(spec) || std::ranges::any_of(tasks, completes_job));
  std::int64_t pods = 0;
  for (const model::Task& task : job.tasks) pods += task.pods;
  const bool some_pods_decide = json::integer(at(spec, "minSuccess")).value_or(pods) < pods;
  return {.sole_pod = sole_pod,
          .may_be_cut_short = !sole_pod && (job.may_succeed_early || one_task_decides || some_pods_decide)};
}

}  // namespace jobflow::jobs
