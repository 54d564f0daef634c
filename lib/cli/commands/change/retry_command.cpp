#include "cli/commands/change/retry_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "cli/cluster/rerun_patch.hpp"
#include "cli/cluster/stored_items.hpp"
#include "cli/preview/previewer.hpp"
#include "cli/render/render_plan.hpp"
#include "cli/render/terminal/words.hpp"
#include "cli/tree/paths.hpp"
#include "store/volcano/additions.hpp"

namespace jobflow::cli {
namespace {

constexpr auto poll_interval = std::chrono::milliseconds(200);

using Names = std::set<std::string, std::less<>>;

struct Retry {
  json::Document before;
  model::Flow flow;  // with the new values
  Names chosen;
  std::vector<Rerun> reruns;
  std::vector<StepPlan> effects;
};

Names steps_that(bool (&is_meant)(const FlowView&, const StepView&), const FlowView& view) {
  Names names;
  for (const StepView& step : view.steps) {
    if (is_meant(view, step)) names.insert(step.name);
  }
  return names;
}

// `skipped` has steps that a timeout has skipped. Raising their `rerun` would keep them from using their cache.
Rerun counter_for(const StepOrItem& wanted, const StoredFlow& stored, bool all_items, const Names& skipped = {}) {
  Rerun rerun{.step = find_step(stored.flow, wanted.step), .node = model::node_id(wanted.step)};
  const model::Step& step = stored.flow.spec.steps[rerun.step];
  // A sub-flow that has failed keeps its steps that have succeeded.
  const bool keeps_inner_steps =
      step.is_sub_flow() && !all_items && view_of(stored, wanted).state == model::StepState::Failed;
  const bool takes_retry = step.fans_out() || skipped.contains(step.name);
  if (keeps_inner_steps || (!wanted.item && takes_retry && !all_items)) {
    rerun.counter = Rerun::Counter::Retry;
  } else if (wanted.item) {
    const plan::ListedItem item = find_item(list_items(stored, wanted.step), wanted);
    rerun = {.step = rerun.step, .counter = Rerun::Counter::Item, .node = item.record.id, .item = item.label};
    // An item that has no node of its own shares the counter of its step's backlog.
    rerun.value = item.record.rerun + 1;
  }
  rerun.value = std::max(rerun.value, rerun.next(step, stored.stored.record));
  return rerun;
}

// Only its parent may edit a child, so a failed step inside is reached through the `retry` of the step at the top.
Rerun counter_for_path(Cluster& cluster, const StoredFlow& stored, const std::string& path) {
  const std::string& flow = stored.flow.meta.name;
  const StepOrItem top(split_path(path).first);
  const Reached reached = follow_path(cluster, get_flow(cluster, flow), path);
  const StoredFlow child(reached.flow);
  const StepView inner = view_of(child, StepOrItem(reached.rest));
  const StepView outer = view_of(stored, top);
  const std::string whole = fmt::format("`kubectl jobflow retry {} {} --all-items` runs all of {} again", flow,
                                        shell_word(outer.name), outer.name);
  const StepView step_of_inner = view_of(child, StepOrItem(StepOrItem(reached.rest).step));
  if (inner.state == model::StepState::Failed && step_of_inner.state == model::StepState::Succeeded)
    throw std::runtime_error(
        fmt::format("step {} has tolerated that failure, and is kept; {}", step_of_inner.name, whole));
  if (inner.state != model::StepState::Failed) {
    throw std::runtime_error(
        fmt::format("step \"{}{}\" is {}, and inside a sub-flow only failed steps can be retried; {}", reached.path,
                    inner.name, model::to_string(inner.state), whole));
  }
  if (outer.state != model::StepState::Failed) {
    throw std::runtime_error(
        fmt::format("sub-flow \"{}\" is {}, and its steps can be retried only once it has failed; {}", outer.name,
                    model::to_string(outer.state), whole));
  }
  return counter_for(top, stored, false);
}

void raise(const Rerun& rerun, model::Step& step) {
  if (rerun.counter == Rerun::Counter::Rerun) step.rerun = rerun.value;
  if (rerun.counter == Rerun::Counter::Retry) step.retry_failed = rerun.value;
  if (rerun.counter != Rerun::Counter::Item) return;
  auto for_each = std::make_shared<model::ForEach>(*step.for_each);
  for_each->reruns[rerun.item] = rerun.value;
  step.for_each = std::move(for_each);
}

void require_effect(const Rerun& rerun, const StepPlan& step) {
  if (step.action != StepAction::Keep) return;
  if (rerun.counter == Rerun::Counter::Item)
    throw std::runtime_error(fmt::format("{}[{}] has no run to repeat", step.name, rerun.item));
  if (rerun.counter == Rerun::Counter::Retry)
    throw std::runtime_error(
        fmt::format("step \"{}\" has no failed item: name an item, or add --all-items", step.name));
  throw std::runtime_error(fmt::format("step \"{}\" is {}, so it has no run to repeat", step.name,
                                       model::to_string(step.state.value_or(model::StepState::Waiting))));
}

Retry prepare(Cluster& cluster, const RetryOptions& options, const Console& console) {
  json::Document object = get_flow(cluster, options.name);
  const StoredFlow stored(object);
  const FlowView view = stored.view();
  if (!view.problems.empty()) {
    throw std::runtime_error(
        fmt::format("jobflow \"{}\" starts nothing until its spec is fixed: {}", view.name, view.problems.front()));
  }
  if (view.stopped)
    throw std::runtime_error(
        fmt::format("jobflow \"{0}\" is stopped: run `kubectl jobflow resume {0}` first", view.name));
  if (!view.root.empty())
    console.warn(fmt::format(
        "this is a sub-flow, and its step keeps any result that it has; retry \"{}\" to change that", view.root));
  const Names failed = steps_that(has_failed_work, view);
  // Any retry reopens a flow that has timed out, so the steps that it skipped are needed only if none has failed work.
  const Names skipped = failed.empty() ? steps_that(ran_out_of_time, view) : Names();
  Names chosen(options.steps.begin(), options.steps.end());
  if (chosen.empty()) chosen = failed.empty() ? skipped : failed;
  if (chosen.empty())
    throw std::runtime_error(fmt::format("jobflow \"{}\" has no failed step: name the steps to run again", view.name));
  Retry retry{.before = std::move(object), .flow = stored.flow, .chosen = chosen};
  ++retry.flow.meta.generation;
  for (const std::string& name : chosen) {
    const Rerun& rerun = retry.reruns.emplace_back(
        split_path(name).rest.empty() ? counter_for(StepOrItem(name), stored, options.all_items, skipped)
                                      : counter_for_path(cluster, stored, name));
    raise(rerun, retry.flow.spec.steps[rerun.step]);
  }

  const TreePreview outcome = Previewer(cluster, cluster.ns(), console)
                                  .preview(retry.flow, stored.stored, jobs_for_preview(cluster, stored, console).get());
  if (!outcome.refusals.empty()) throw std::runtime_error(model::to_string(outcome.refusals.front()));
  retry.effects = plan_steps(view, retry.flow.spec, retry.flow, outcome);
  for (const Rerun& rerun : retry.reruns) {
    const std::string& name = retry.flow.spec.steps[rerun.step].name;
    // One that is skipped again, as by its `if`, still reopens the flow.
    if (!skipped.contains(name)) require_effect(rerun, *std::ranges::find(retry.effects, name, &StepPlan::name));
  }
  std::erase_if(retry.effects, [](const StepPlan& step) { return step.action == StepAction::Keep; });
  return retry;
}

// Stands for the counters that the retry raises, and for the work that it gives up.
std::string token_of(const Retry& retry) {
  std::string text = rerun_patch(retry.before, retry.reruns);
  Names takes_failed_items;
  for (const Rerun& rerun : retry.reruns) {
    if (rerun.counter == Rerun::Counter::Retry) takes_failed_items.insert(retry.flow.spec.steps[rerun.step].name);
  }
  for (const StepPlan& step : retry.effects) {
    if (step.action != StepAction::Rerun && !step.cancels_job) continue;
    // The reason counts the items. Where all of them run again, that number may grow by the second.
    text += fmt::format("\n{} {} {}", step.name, step.cancels_job,
                        takes_failed_items.contains(step.name) ? step.reason : "");
  }
  return hex_digest(text);
}

// Empty if someone else has edited the spec since `flow` was read.
std::optional<json::Document> try_patch(Cluster& cluster, const json::Value& flow, std::string patch) {
  const std::string target = job_flows.object(cluster.ns(), json::text(json::at(flow, "metadata", "name")));
  const kube::Response response = cluster.send({.method = kube::Method::Patch,
                                                .target = kube::with_query(target, "fieldManager", retry_manager),
                                                .body = std::move(patch),
                                                .content_type = kube::media::json_patch});
  if (response.ok()) return json::parse(response.body);
  // The server answers a failed test as it does any invalid patch.
  if (response.code == http::unprocessable && !has_same_spec(flow, cluster.get(target))) return std::nullopt;
  throw cluster.failure(response);
}

void require_stored(const json::Value& written, const Rerun& rerun) {
  const std::vector<model::Step> steps = StoredFlow(written).flow.spec.steps;
  if (rerun.step < steps.size() && rerun.in_spec(steps[rerun.step]) == rerun.value) return;
  throw std::runtime_error(store::dropped_field_message("rerun") + ", or change the step's patch to run it again");
}

void give_steps_back(Cluster& cluster, const Retry& retry, json::Document latest) {
  while (std::optional<std::string> patch = ownership_patch(retry.before, latest)) {
    if (try_patch(cluster, latest, std::move(*patch))) return;
    latest = get_flow(cluster, retry.flow.meta.name);
  }
}

bool is_recorded(const Retry& retry, const std::optional<model::Record>& record) {
  return std::ranges::all_of(retry.reruns, [&](const Rerun& rerun) { return rerun.in_record(record) >= rerun.value; });
}

// Once the record has the new values, an apply that removes them from the spec changes nothing.
void await_operator(Cluster& cluster, const Retry& retry, std::chrono::milliseconds timeout) {
  const Instant deadline = cluster.loop().now() + timeout;
  while (!is_recorded(retry, store::read_status(get_flow(cluster, retry.flow.meta.name)).record)) {
    if (cluster.loop().now() >= deadline) {
      throw std::runtime_error(
          "the retry is in the spec, but no operator has answered. It takes effect when one does, unless the flow is "
          "applied again first");
    }
    cluster.sleep(poll_interval);
  }
}

void warn_if_suspended(const Retry& retry, const Console& console) {
  if (retry.flow.spec.suspend) console.warn("the flow is suspended, so nothing starts until it is resumed");
}

void print_effects(const Retry& retry, std::string_view outcome, const Console& console) {
  console.print(fmt::format("{}jobflow.flow.volcano.sh/{} {}\n",
                            render_step_plans(retry.effects, {.style = console.style()}),
                            printable(retry.flow.meta.name), outcome));
  warn_if_suspended(retry, console);
}

}  // namespace

RetryPreview preview_retry(const RetryOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const Retry retry = prepare(cluster, options, console);
  warn_if_suspended(retry, console);
  return {{retry.chosen.begin(), retry.chosen.end()},
          retry.effects,
          rerun_patch(retry.before, retry.reruns),
          token_of(retry)};
}

int run_retry(const RetryOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  for (;;) {
    const Retry retry = prepare(cluster, options, console);
    if (options.dry_run) {
      print_effects(retry, "retried (dry run)", console);
      return EXIT_SUCCESS;
    }
    if (!options.shown_token.empty() && token_of(retry) != options.shown_token)
      throw RequestError(http::conflict, "the flow has moved on, so this would no longer do what was shown");
    auto written = try_patch(cluster, retry.before, rerun_patch(retry.before, retry.reruns));
    if (!written) continue;
    require_stored(*written, retry.reruns.front());
    try {
      give_steps_back(cluster, retry, std::move(*written));
    } catch (const RequestError& error) {
      console.warn(fmt::format("the next server-side apply may need --force-conflicts: {}", error.what()));
    }
    if (options.awaits_operator) await_operator(cluster, retry, options.timeout);
    print_effects(retry, "retried", console);
    return EXIT_SUCCESS;
  }
}

void add_retry(Parser& parser) {
  Command command = parser.add("retry", "Run the failed steps again, or the named ones, with their descendants",
                               {"kubectl jobflow retry training", "kubectl jobflow retry training prepare --dry-run"});
  RetryOptions& options = command.runs(run_retry);
  add_name(command, options.name).required();
  command.texts({"STEP", "",
                 "The steps, items such as 'train[rate=0.1]', or paths such as outer/inner (default: the failed ones)"},
                options.steps);
  command.completion().parts = all_steps;
  command.completion().repeats = true;
  command.flag("--all-items", options.all_items,
               "Of a step with forEach or a sub-flow, run everything again and not only what has failed");
  add_dry_run(command, options.dry_run);
  add_timeout(command, options.timeout, "How long to wait for the operator (default 15s)");
}

}  // namespace jobflow::cli
