#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "cli/cluster/stored_items.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/past/entries.hpp"
#include "cli/past/saved_logs.hpp"
#include "cli/pods/log_printer.hpp"
#include "cli/tree/inner_steps.hpp"
#include "cli/tree/paths.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

constexpr auto poll_interval = std::chrono::seconds(1);

std::optional<model::Job> find_job(Cluster& cluster, const StoredFlow& stored, const std::string& step,
                                   model::NodeId node, model::Attempt attempt) {
  const FlowJobs found = list_jobs(cluster, stored, step);
  const auto job = std::ranges::find_if(
      found.jobs, [&](const model::Job& each) { return each.node == node && each.attempt == attempt; });
  if (job != found.jobs.end()) return *job;
  if (found.refusal) throw RequestError(*found.refusal);
  return std::nullopt;
}

// When following, a step that is yet to run, or to run again, is waited for.
model::Job choose_job(Cluster& cluster, const LogsOptions& options, const Console& console) {
  for (bool first = true;; first = false) {
    const StoredFlow stored(get_flow(cluster, options.name));
    const StepOrItem wanted(options.step);
    const StepView step = view_of(stored, wanted);
    const model::Attempt attempt = options.attempt > 0 ? options.attempt : step.attempt;
    const bool upcoming = !step.ended() && (options.attempt > 0 ? attempt > step.attempt : !step.live());
    const bool waits = options.follow && upcoming;
    if (attempt > 0 && !waits) {
      if (auto job = find_job(cluster, stored, wanted.step, step.node, attempt)) return std::move(*job);
    }
    const std::string_view state = model::to_string(step.state);
    const bool follows_live_attempt = options.follow && step.live() && attempt == step.attempt;
    if (!waits && !follows_live_attempt) {
      if (attempt == 0) throw std::runtime_error(fmt::format("step \"{}\" is {} and has not run", step.name, state));
      throw NoPods(fmt::format("attempt {} of step \"{}\" {}", attempt, step.name,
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

// The whole flow, or one step that fans out. Of a large one, the status lists only the items that have failed or are
// live.
FlowView wanted_steps(Cluster& cluster, const LogsOptions& options) {
  FlowView flow = StoredFlow(get_flow(cluster, options.name)).view();
  if (!options.step.empty()) std::erase_if(flow.steps, [&](const StepView& step) { return step.name != options.step; });
  read_inner_steps(cluster, flow, usual_most_children);
  return flow;
}

// A step that is skipped now may still name the job of a run that an edit has given up.
bool has_own_log(const StepView& work) {
  return !work.job.empty() && !work.is_sub_flow() && (work.has_run || work.state != model::StepState::Skipped);
}

// A step that has timed out has lost its pods, while those of the steps around it are still there.
bool print_saved_without_pods(Cluster& cluster, const FlowView& flow, const std::vector<Pod>& pods,
                              const LogsOptions& options, const Console& console) {
  bool has_printed = false;
  for (const StepView* work : flow.steps_and_items()) {
    const bool may_be_saved = has_own_log(*work) && !work->live() && work->state != model::StepState::Succeeded;
    if (!may_be_saved || std::ranges::count(pods, work->name, &Pod::step) > 0) continue;
    const std::string& uid = work->child_uid.empty() ? flow.uid : work->child_uid;
    const auto saved = find_saved_attempt(cluster, uid, work->node, work->attempt);
    if (saved && print_saved_log(saved->attempt, work->name, Prefix::Name, options, console)) has_printed = true;
  }
  return has_printed;
}

LogSource look_at_flow(Cluster& cluster, const LogsOptions& options, const Console& console) {
  FlowView flow = wanted_steps(cluster, options);
  const std::vector<const StepView*> steps = flow.steps_and_items();
  const bool step_has_ended = !options.step.empty() && std::ranges::all_of(flow.steps, &StepView::ended);
  LogSource source{.title = fmt::format("jobflow \"{}\"", flow.name),
                   .several = true,
                   .ended = (flow.ended() || step_has_ended) && std::ranges::none_of(steps, &StepView::live)};
  for (const StepView* step : steps) {
    if (has_own_log(*step)) source.jobs.push_back(job_of(*step));
  }
  source.print_saved = [&, flow = std::move(flow)](const std::vector<Pod>& pods) {
    return print_saved_without_pods(cluster, flow, pods, options, console);
  };
  return source;
}

bool wants_one_job(Cluster& cluster, const LogsOptions& options, const Console& console) {
  if (options.step.empty()) return false;
  const FlowView flow = StoredFlow(get_flow(cluster, options.name)).view();
  const StepView* step = flow.find(options.step);
  if (step != nullptr && step->is_sub_flow() && !step->fans_out) return false;
  if (step == nullptr || !step->fans_out) return true;
  if (options.attempt > 0)
    throw std::runtime_error(fmt::format("each item of step \"{}\" has its own attempts: name one", step->name));
  if (step->items.size() < step->counts.total)
    console.note(fmt::format("step {} has {} items; name one to see more than some that have failed or are running",
                             step->name, step->counts.total));
  return false;
}

bool print_live_logs(Cluster& cluster, const LogsOptions& options, const Console& console) {
  if (wants_one_job(cluster, options, console)) {
    const model::Job job = choose_job(cluster, options, console);
    return print_logs(
        cluster, [&] { return look_at_job(cluster, job, options); }, options, console);
  }
  return print_logs(
      cluster, [&] { return look_at_flow(cluster, options, console); }, options, console);
}

// An earlier attempt's log must not pass for that of the latest, so one step or item is looked up by its number.
bool print_saved(Cluster& cluster, const StoredFlow& stored, const LogsOptions& options, const Console& console) {
  const StepOrItem wanted(options.step);
  const auto step = std::ranges::find(stored.flow.spec.steps, wanted.step, &model::Step::name);
  if (step == stored.flow.spec.steps.end() || step->is_sub_flow() || (step->fans_out() && !wanted.item))
    return print_saved_logs(cluster, {stored.flow.meta.name, stored.flow.root_uid()}, options.step, options, console);
  const StepView work = view_of(stored, wanted);
  const auto saved = find_saved_attempt(cluster, stored.flow.meta.uid, work.node,
                                        options.attempt > 0 ? options.attempt : work.attempt);
  return saved && print_saved_log(saved->attempt, work.name, Prefix::None, options, console);
}

// `options` name a step of this flow, or none.
bool print_logs_of(Cluster& cluster, const StoredFlow& stored, bool is_deleted, const LogsOptions& options,
                   const Console& console) {
  const std::string step = StepOrItem(options.step).step;
  const bool was_removed = !step.empty() && stored.view().find(step) == nullptr;
  if (is_deleted || was_removed) {
    if (print_saved(cluster, stored, options, console)) return true;
    if (was_removed) find_step(stored.flow, step);
    throw std::runtime_error(fmt::format(
        "jobflow \"{}\" has been deleted, and no such log was saved: only those of attempts that did not succeed are",
        options.name));
  }
  try {
    return print_live_logs(cluster, options, console);
  } catch (const NoPods&) {
    if (!print_saved(cluster, stored, options, console)) throw;
    return true;
  }
}

int run_logs(const LogsOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  FoundFlow found = get_flow_or_history(cluster, options.name);
  const std::string root_uid = StoredFlow(found.object).flow.root_uid();
  try {
    const Reached reached = follow_path(cluster, std::move(found.object), options.step, Enter::Last);
    if (reached.rest.empty() && options.attempt > 0)
      throw std::runtime_error("each step of a sub-flow has its own attempts: name one, as in " + reached.path +
                               "STEP");
    const StoredFlow stored(reached.flow);
    LogsOptions inside = options;
    inside.name = stored.flow.meta.name;
    inside.step = reached.rest;
    return print_logs_of(cluster, stored, found.deleted.has_value(), inside, console) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const ChildIsGone& gone) {
    if (!print_saved_logs(cluster, {gone.child, root_uid}, gone.rest, options, console)) throw;
    return EXIT_SUCCESS;
  }
}

}  // namespace

void add_logs(Parser& parser) {
  Command command = parser.add("logs", "Print the logs of a step's pods, or of all steps",
                               {"kubectl jobflow logs training", "kubectl jobflow logs training prepare -f",
                                "kubectl jobflow logs training prepare --attempt=1 --tail=20"});
  LogsOptions& options = command.runs(run_logs);
  add_name(command, options.name).required();
  const Flag step = command.text(
      {"STEP", "", "The step, an item such as 'train[rate=0.1]', or a path such as outer/inner (default: all)"},
      options.step);
  command.completion().parts = all_steps;
  command.flag("-f,--follow", options.follow, "Wait for the step to start, and print until it or the flow ends");
  command.text({"-c,--container", "NAME", "Only this container"}, options.container);
  command
      .number({"--attempt", "N", "An earlier attempt: from its pods, or else the saved end of its log"},
              options.attempt)
      .needs(step);
  command.number({"--tail", "N", "Only the last lines of each container"}, options.tail);
  command.flag("--timestamps", options.timestamps, "Start each line with its time");
}

}  // namespace jobflow::cli
