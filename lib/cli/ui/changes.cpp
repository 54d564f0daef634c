#include "cli/ui/changes.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "cli/cluster/edit_preview.hpp"
#include "cli/commands/commands.hpp"
#include "cli/render/render_plan.hpp"
#include "json/writer.hpp"

namespace jobflow::cli::ui {
namespace {

using json::at;

json::Document get_unchanged(Cluster& cluster, const Call& call) {
  json::Document flow = cluster.get(job_flows.object(call.ns, call.name));
  if (json::text(at(flow, "metadata", "uid")) != call.uid ||
      json::integer(at(flow, "metadata", "generation")) != call.generation)
    throw RequestError(http::conflict, "someone else has changed the flow since this draft was begun");
  return flow;
}

kube::Request replace_spec(const Call& call, const json::Value& spec) {
  json::Document patch;
  const auto add = [&](std::string_view operation, std::string_view path) {
    return json::Editor(patch).append_object("operations").set("op", operation).set("path", path);
  };
  // A resourceVersion would fail with each write of the status.
  add("test", "/metadata/uid").set("value", call.uid);
  add("test", "/metadata/generation").set("value", call.generation);
  add("add", "/spec").copy("value", spec);
  const std::string target = kube::with_query(job_flows.object(call.ns, call.name), "fieldManager", field_manager);
  return {.method = kube::Method::Patch,
          .target = kube::with_query(target, "fieldValidation", "Strict"),
          .body = json::dump(at(patch, "operations")),
          .content_type = kube::media::json_patch};
}

Problems check_draft(const ManifestSet& draft, const Call& call) {
  if (!draft.problems.empty()) return draft.problems;
  if (draft.manifests.size() != 1 || draft.others != 0 || draft.manifests[0].kind != Kind::JobFlow)
    return {{.line = 1, .message = "the text must hold one JobFlow"}};
  const Manifest& manifest = draft.manifests[0];
  if (manifest.name() != call.name || json::members(at(*manifest.object, "metadata")).size() != 1)
    return {manifest.problem("metadata", "only the spec can be edited here")};
  if (!at(*manifest.object, "spec").IsObject()) return {manifest.problem("spec", "Required value")};
  return lint(manifest);
}

std::string refusal(const Problems& problems) {
  json::Document answer;
  json::Editor root(answer);
  write_problems(problems, root);
  return json::dump(answer);
}

std::string preview(const Manifest& manifest, Cluster& cluster, const json::Value& stored, const json::Value& edited) {
  std::string notes;
  auto [plan, refusals] = preview_edit(cluster, stored, edited, Console(notes));
  if (!refusals.empty()) return refusal(manifest.problems(refusals));
  json::Document answer = json::parse(render_plan_json({.flows = {std::move(plan)}}));
  json::Editor root(answer);
  root.set("notes", notes).list("graph");
  for (const StoredFlow after(edited); const model::Step& step : after.flow.spec.steps) {
    json::Editor entry = root.append_object("graph").set("name", step.name);
    entry.list("after");
    for (const std::string& target : step.depends_on.targets) entry.append("after", target);
  }
  return json::dump(answer);
}

int run_action(const ClusterOptions& where, Browser& browser, const Call& call, const Console& console) {
  if (call.action == "runSchedule") return run_run({.from = "cronjobflow/" + call.name}, where, console);
  // It throws unless this is still the flow that the page shows.
  browser.stored(call);
  if (call.action == "runAgain") return run_run({.from = call.name}, where, console);
  if (call.action == "suspend") return run_hold({HoldOptions::Action::Suspend, call.name}, where, console);
  if (call.action == "stop") return run_hold({HoldOptions::Action::Stop, call.name}, where, console);
  if (call.action == "resume") return run_hold({HoldOptions::Action::Resume, call.name}, where, console);
  if (call.action == "approve") return run_approve({call.name, {call.step}, call.approval}, where, console);
  if (call.action != "retry" && call.action != "rerunAll")
    throw RequestError(http::bad_request, "there is no such action");
  RetryOptions retry{.all_items = call.action == "rerunAll",
                     .name = call.name,
                     .dry_run = call.dry_run,
                     .timeout = std::chrono::seconds(5)};
  if (!call.step.empty()) retry.steps = {call.item.empty() ? call.step : fmt::format("{}[{}]", call.step, call.item)};
  return run_retry(retry, where, console);
}

}  // namespace

std::string edit_flow(Cluster& cluster, const Call& call) {
  ManifestSet draft;
  draft.add("draft", call.text);
  if (const Problems problems = check_draft(draft, call); !problems.empty()) return refusal(problems);
  const Manifest& manifest = draft.manifests[0];
  const json::Document stored = get_unchanged(cluster, call);
  kube::Request request = replace_spec(call, at(*manifest.object, "spec"));
  if (call.dry_run) request.target = kube::with_query(request.target, "dryRun", "All");
  const kube::Response reply = cluster.send(std::move(request));
  if (reply.ok()) return call.dry_run ? preview(manifest, cluster, stored, json::parse(reply.body)) : refusal({});
  if (reply.code != http::unprocessable && reply.code != http::bad_request) throw cluster.failure(reply);
  // The server answers a failed test as it does any invalid patch.
  get_unchanged(cluster, call);
  return refusal(refusals_of(reply, manifest));
}

std::string act(const ClusterOptions& where, Browser& browser, const Call& call) {
  if (call.name.empty() || (call.dry_run && call.action != "retry" && call.action != "rerunAll"))
    throw RequestError(http::bad_request, "that cannot be done");
  std::string printed;
  if (run_action(where, browser, call, Console(printed)) != EXIT_SUCCESS)
    throw RequestError(http::unprocessable, printed);
  json::Writer out;
  out.text("printed", printed);
  return out.finish();
}

}  // namespace jobflow::cli::ui
