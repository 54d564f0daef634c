#include "cli/ui/editing/actions.hpp"

#include <cstdlib>

#include "cli/commands/change/approve_command.hpp"
#include "cli/commands/change/hold_command.hpp"
#include "cli/commands/change/retry_command.hpp"
#include "cli/commands/change/run_command.hpp"
#include "cli/commands/change/undo_command.hpp"
#include "cli/render/render_plan.hpp"
#include "cli/ui/editing/versions.hpp"

namespace jobflow::cli::ui {
namespace {

RetryOptions retry_options(const Call& call) {
  // The page shows by itself whether the operator has seen the change.
  return {.all_items = call.action == "rerunAll",
          .name = call.name,
          .steps = call.steps,
          .awaits_operator = false,
          .shown_token = call.shown};
}

int run_action(const ClusterOptions& where, const Call& call, const json::Value& shown, const Console& console) {
  using enum HoldOptions::Action;
  if (call.action == "suspend") return run_hold({Suspend, call.name, &shown}, where, console);
  if (call.action == "stop") return run_hold({Stop, call.name, &shown}, where, console);
  if (call.action == "resume") return run_hold({Resume, call.name, &shown}, where, console);
  if (!call.id.empty() && call.action == "runAgain")
    return run_run({.from = call.name, .name_suffix = call.id, .shown = &shown}, where, console);
  if (!call.id.empty() && call.action == "runSchedule")
    return run_run({.from = "cronjobflow/" + call.name, .name_suffix = call.id}, where, console);
  if (!call.shown.empty() && call.action == "approve")
    return run_approve({call.name, {call.step}, call.shown}, where, console);
  if (!call.shown.empty() && call.action == "undo")
    return run_undo({.name = call.name, .revision = call.revision, .shown_token = call.shown}, where, console);
  if (!call.shown.empty() && (call.action == "retry" || call.action == "rerunAll"))
    return run_retry(retry_options(call), where, console);
  throw RequestError(http::bad_request, "there is no such action, or the call does not say what was shown");
}

std::string describe_undo(Cluster& cluster, const Call& call) {
  std::string notes;
  UndoPreview undo = preview_undo(cluster, {.name = call.name, .revision = call.revision}, Console(notes));
  if (undo.plan.action != ObjectAction::Update)
    throw RequestError(http::unprocessable,
                       "that revision differs from the present spec in nothing that an undo brings back");
  std::erase_if(undo.plan.steps, [](const StepPlan& step) { return step.action == StepAction::Keep; });
  if (undo.plan.steps.empty()) notes += "No step runs again.";
  json::Document answer;
  json::Editor root(answer);
  root.set("shown", undo.token).set("result", spec_digest(undo.result)).set("notes", notes).list("chosen");
  write_step_plans(undo.plan.steps, root);
  return json::dump(answer);
}

}  // namespace

std::string describe_retry(const ClusterOptions& where, const Call& call) {
  Cluster cluster(where);
  get_shown(cluster, job_flows, call);
  if (call.action == "undo") return describe_undo(cluster, call);
  std::string notes;
  RetryPreview retry = preview_retry(retry_options(call), where, Console(notes));
  const json::Document retried =
      cluster.call({.method = kube::Method::Patch,
                    .target = kube::with_query(job_flows.object(call.ns, call.name), "dryRun", "All"),
                    .body = std::move(retry.patch),
                    .content_type = kube::media::json_patch});
  json::Document answer;
  json::Editor root(answer);
  root.set("shown", retry.token).set("result", spec_digest(retried)).set("notes", notes).list("chosen");
  for (const std::string& name : retry.steps) root.append("chosen", name);
  write_step_plans(retry.effects, root);
  return json::dump(answer);
}

std::string act(const ClusterOptions& where, const Call& call) {
  Cluster cluster(where);
  const json::Document shown = get_shown(cluster, call.action == "runSchedule" ? cron_job_flows : job_flows, call);
  std::string printed;
  if (write_once([&] { return run_action(where, call, shown, Console(printed)); }) != EXIT_SUCCESS)
    throw RequestError(http::unprocessable, printed);
  json::Document answer;
  json::Editor(answer).set("printed", printed);
  return json::dump(answer);
}

}  // namespace jobflow::cli::ui
