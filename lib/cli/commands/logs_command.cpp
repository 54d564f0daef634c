#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/commands.hpp"
#include "cli/pods/log_printer.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

constexpr auto poll_interval = std::chrono::seconds(1);

std::optional<model::Job> find_job(Cluster& cluster, const model::Flow& flow, const std::string& step,
                                   model::Attempt attempt) {
  const FlowJobs found = list_jobs(cluster, flow, step);
  const auto job = std::ranges::find(found.jobs, attempt, &model::Job::attempt);
  if (job != found.jobs.end()) return *job;
  if (found.refusal) throw RequestError(*found.refusal);
  return std::nullopt;
}

// When following, a step that is yet to run, or to run again, is waited for.
model::Job choose_job(Cluster& cluster, const LogsOptions& options, const Console& console) {
  for (bool first = true;; first = false) {
    const StoredFlow stored(get_flow(cluster, options.name));
    const FlowView flow = stored.view();
    const StepView* step = flow.find(options.step);
    if (step == nullptr)
      throw std::runtime_error(fmt::format(R"(jobflow "{}" has no step "{}")", flow.name, options.step));

    const model::Attempt attempt = options.attempt > 0 ? options.attempt : step->attempt;
    const bool upcoming = !step->ended() && (options.attempt > 0 ? attempt > step->attempt : !step->live());
    const bool waits = options.follow && upcoming;
    if (attempt > 0 && !waits) {
      if (auto job = find_job(cluster, stored.flow, step->name, attempt)) return std::move(*job);
    }
    const std::string_view state = model::to_string(step->state);
    const bool follows_live_attempt = options.follow && step->live() && attempt == step->attempt;
    if (!waits && !follows_live_attempt) {
      if (attempt == 0) throw std::runtime_error(fmt::format("step \"{}\" is {} and has not run", step->name, state));
      throw std::runtime_error(fmt::format("attempt {} of step \"{}\" {}", attempt, step->name,
                                           attempt > step->attempt ? "has not started" : "no longer has its job"));
    }
    if (first) console.note(fmt::format("step {} is {}; waiting for it to start", step->name, state));
    cluster.sleep(poll_interval);
  }
}

LogSource look_at_job(Cluster& cluster, const model::Job& job, const LogsOptions& options) {
  LogSource source{.title = "job " + job.name,
                   .jobs = {{job.step, job.name, job.uid, job.kind}},
                   .several = job.tasks.size() > 1 || (!job.tasks.empty() && job.tasks.front().pods > 1)};
  if (!options.follow) return source;
  const jobs::KindInfo& kind = jobs::info(job.kind);
  const auto object = cluster.find(kube::Resource{kind.api_version, kind.plural}.object(cluster.ns(), job.name));
  const model::Job latest = object ? jobs::read_job(job.kind, *object, options.name) : model::Job();
  source.ended = latest.uid != job.uid || latest.ended();
  return source;
}

LogSource look_at_flow(Cluster& cluster, const LogsOptions& options) {
  const FlowView flow = StoredFlow(get_flow(cluster, options.name)).view();
  LogSource source{.title = fmt::format("jobflow \"{}\"", flow.name),
                   .several = true,
                   .ended = flow.ended() && std::ranges::none_of(flow.steps, &StepView::live)};
  for (const StepView& step : flow.steps) {
    if (!step.job.empty()) source.jobs.push_back({step.name, step.job});
  }
  return source;
}

}  // namespace

int run_logs(const LogsOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  std::function<LogSource()> look = [&] { return look_at_flow(cluster, options); };
  if (!options.step.empty())
    look = [&, job = choose_job(cluster, options, console)] { return look_at_job(cluster, job, options); };
  return print_logs(cluster, look, options, console) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace jobflow::cli
