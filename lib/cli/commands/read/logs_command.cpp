#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cli/cluster/stored_items.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/pods/log_printer.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

constexpr auto poll_interval = std::chrono::seconds(1);

std::optional<model::Job> find_job(Cluster& cluster, const model::Flow& flow, const std::string& step,
                                   model::NodeId node, model::Attempt attempt) {
  const FlowJobs found = list_jobs(cluster, flow, step);
  const auto job = std::ranges::find_if(
      found.jobs, [&](const model::Job& each) { return each.node == node && each.attempt == attempt; });
  if (job != found.jobs.end()) return *job;
  if (found.refusal) throw RequestError(*found.refusal);
  return std::nullopt;
}

std::pair<model::NodeId, StepView> find_step_or_item(const StoredFlow& stored, const StepOrItem& wanted) {
  if (wanted.item) {
    const plan::ListedItem item = find_item(list_items(stored, wanted.step), wanted);
    return {item.record.id, view_item(wanted.step, item.label, item.record, item.status)};
  }
  const FlowView flow = stored.view();
  const StepView* step = flow.find(wanted.step);
  if (step == nullptr)
    throw std::runtime_error(fmt::format(R"(jobflow "{}" has no step "{}")", flow.name, wanted.step));
  return {model::node_id(wanted.step), *step};
}

// When following, a step that is yet to run, or to run again, is waited for.
model::Job choose_job(Cluster& cluster, const LogsOptions& options, const Console& console) {
  for (bool first = true;; first = false) {
    const StoredFlow stored(get_flow(cluster, options.name));
    const StepOrItem wanted(options.step);
    const auto [node, step] = find_step_or_item(stored, wanted);
    const model::Attempt attempt = options.attempt > 0 ? options.attempt : step.attempt;
    const bool upcoming = !step.ended() && (options.attempt > 0 ? attempt > step.attempt : !step.live());
    const bool waits = options.follow && upcoming;
    if (attempt > 0 && !waits) {
      if (auto job = find_job(cluster, stored.flow, wanted.step, node, attempt)) return std::move(*job);
    }
    const std::string_view state = model::to_string(step.state);
    const bool follows_live_attempt = options.follow && step.live() && attempt == step.attempt;
    if (!waits && !follows_live_attempt) {
      if (attempt == 0) throw std::runtime_error(fmt::format("step \"{}\" is {} and has not run", step.name, state));
      throw std::runtime_error(fmt::format("attempt {} of step \"{}\" {}", attempt, step.name,
                                           attempt > step.attempt ? "has not started" : "no longer has its job"));
    }
    if (first) console.note(fmt::format("step {} is {}; waiting for it to start", step.name, state));
    cluster.sleep(poll_interval);
  }
}

LogSource look_at_job(Cluster& cluster, const model::Job& job, const LogsOptions& options) {
  LogSource source{.title = "job " + job.name,
                   .jobs = {{job.step, job.name, job.uid, job.kind}},
                   .several = job.tasks.size() > 1 || (!job.tasks.empty() && job.tasks.front().pods > 1)};
  if (!options.follow) return source;
  const auto object = cluster.find(resource_of(job.kind).object(cluster.ns(), job.name));
  const model::Job latest = object ? jobs::read_job(job.kind, *object, options.name) : model::Job();
  source.ended = latest.uid != job.uid || latest.ended();
  return source;
}

// Or at one step that fans out. Of a large one, the status lists only the items that have failed or are live.
LogSource look_at_flow(Cluster& cluster, const LogsOptions& options) {
  FlowView flow = StoredFlow(get_flow(cluster, options.name)).view();
  if (!options.step.empty()) std::erase_if(flow.steps, [&](const StepView& step) { return step.name != options.step; });
  const std::vector<const StepView*> steps = flow.steps_and_items();
  const bool step_has_ended = !options.step.empty() && std::ranges::all_of(flow.steps, &StepView::ended);
  LogSource source{.title = fmt::format("jobflow \"{}\"", flow.name),
                   .several = true,
                   .ended = (flow.ended() || step_has_ended) && std::ranges::none_of(steps, &StepView::live)};
  for (const StepView* step : steps) {
    if (!step->job.empty()) source.jobs.push_back({step->name, step->job});
  }
  return source;
}

bool wants_one_job(Cluster& cluster, const LogsOptions& options, const Console& console) {
  if (options.step.empty()) return false;
  const FlowView flow = StoredFlow(get_flow(cluster, options.name)).view();
  const StepView* step = flow.find(options.step);
  if (step == nullptr || !step->fans_out) return true;
  if (options.attempt > 0)
    throw std::runtime_error(fmt::format("each item of step \"{}\" has its own attempts: name one", step->name));
  if (step->items.size() < step->counts.total)
    console.note(fmt::format("step {} has {} items; name one to see more than some that have failed or are running",
                             step->name, step->counts.total));
  return false;
}

int run_logs(const LogsOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  std::function<LogSource()> look = [&] { return look_at_flow(cluster, options); };
  if (wants_one_job(cluster, options, console))
    look = [&, job = choose_job(cluster, options, console)] { return look_at_job(cluster, job, options); };
  return print_logs(cluster, look, options, console) ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

void add_logs(Parser& parser) {
  Command command = parser.add("logs", "Print the logs of a step's pods, or of all steps",
                               {"kubectl jobflow logs training", "kubectl jobflow logs training prepare -f",
                                "kubectl jobflow logs training prepare --attempt=1 --tail=20"});
  LogsOptions& options = command.runs(run_logs);
  add_name(command, options.name).required();
  const Flag step =
      command.text({"STEP", "", "The step, or an item such as 'train[rate=0.1]' (default: all)"}, options.step);
  command.completion().parts = all_steps;
  command.flag("-f,--follow", options.follow, "Wait for the step to start, and print until it or the flow ends");
  command.text({"-c,--container", "NAME", "Only this container"}, options.container);
  command.number({"--attempt", "N", "An earlier attempt, if its job still exists"}, options.attempt).needs(step);
  command.number({"--tail", "N", "Only the last lines of each container"}, options.tail);
  command.flag("--timestamps", options.timestamps, "Start each line with its time");
}

}  // namespace jobflow::cli
