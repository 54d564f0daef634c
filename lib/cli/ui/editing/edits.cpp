#include "cli/ui/editing/edits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/cluster/spec_patch.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/check/plan_command.hpp"
#include "cli/preview/edit_preview.hpp"
#include "cli/render/render_plan.hpp"
#include "cli/ui/editing/versions.hpp"

namespace jobflow::cli::ui {
namespace {

using json::at;

// A preview follows each pause in typing, and no other call is answered meanwhile.
constexpr std::size_t most_trials = 50;

class Edit {
 public:
  Edit(Cluster& cluster, const Call& call) : cluster_(cluster), call_(call) {
    // One parser reads both texts, so a value that it would misread is at least no difference between them.
    base_.add("base", call.base);
    draft_.add("draft", call.text);
    if (base_.manifests.size() != 1) throw RequestError(http::bad_request, "an edit needs the text that it began from");
  }

  bool holds_one_flow() const {
    return draft_.manifests.size() == 1 && draft_.others == 0 && manifest().kind == ManifestKind::JobFlow;
  }
  const Manifest& manifest() const { return draft_.manifests[0]; }

  DryRun dry_run() const {
    DryRun run{.refusals = check()};
    if (!run.refusals.empty()) return run;
    run.before = get_shown(cluster_, job_flows, call_);
    kube::Request request = patch(*run.before);
    request.target = kube::with_query(request.target, "dryRun", "All");
    const kube::Response reply = cluster_.send(std::move(request));
    run.refusals = refusals_in(reply);
    if (reply.ok()) run.after = json::parse(reply.body);
    return run;
  }

  Problems write(const json::Value& stored) const { return refusals_in(cluster_.send(patch(stored))); }

 private:
  Problems check() const {
    if (!draft_.problems.empty()) return draft_.problems;
    if (!holds_one_flow()) return {{.line = 1, .message = "the text must hold one JobFlow"}};
    if (manifest().name() != call_.name || json::members(at(*manifest().object, "metadata")).size() != 1)
      return {manifest().problem("metadata", "only the spec can be edited here")};
    if (!at(*manifest().object, "spec").IsObject()) return {manifest().problem("spec", "Required value")};
    // A flow that was stored before a rule existed stays editable. Fields are not compared, since steps may move.
    Problems problems = lint(manifest());
    if (problems.empty()) return problems;
    for (const Problem& old : lint(base_.manifests[0])) {
      auto same = std::ranges::find(problems, std::tie(old.field, old.message),
                                    [](const Problem& each) { return std::tie(each.field, each.message); });
      if (same == problems.end()) same = std::ranges::find(problems, old.message, &Problem::message);
      if (same != problems.end()) problems.erase(same);
    }
    return problems;
  }

  kube::Request patch(const json::Value& stored) const {
    SpecPatch patch(stored);
    patch.add_changes(at(*base_.manifests[0].object, "spec"), at(*manifest().object, "spec"));
    const std::string target = kube::with_query(job_flows.object(call_.ns, call_.name), "fieldManager", field_manager);
    return {.method = kube::Method::Patch,
            .target = kube::with_query(target, "fieldValidation", "Strict"),
            .body = patch.text(),
            .content_type = kube::media::json_patch};
  }

  Problems refusals_in(const kube::Response& reply) const {
    if (reply.ok()) return {};
    if (reply.code != http::unprocessable && reply.code != http::bad_request) throw cluster_.failure(reply);
    // The server answers a failed test as it does any invalid patch.
    get_shown(cluster_, job_flows, call_);
    return refusals_of(reply, manifest());
  }

  Cluster& cluster_;
  const Call& call_;
  ManifestSet base_;
  ManifestSet draft_;
};

std::string refusal(const Problems& problems) {
  json::Document answer;
  json::Editor root(answer);
  write_problems(problems, root);
  return json::dump(answer);
}

void write_plan(json::Editor out, const FlowPlan& plan, const json::Value& edited) {
  out.set_flag("applies", plan.action == ObjectAction::Update).set("result", spec_digest(edited));
  write_step_plans(plan.steps, out);
  out.list("graph");
  for (const StoredFlow after(edited); const model::Step& step : after.flow.spec.steps) {
    json::Editor entry = out.append_object("graph").set("name", step.name);
    entry.list("after");
    for (const std::string& target : step.depends_on.targets) entry.append("after", target);
  }
}

}  // namespace

std::string preview_draft(const ClusterOptions& where, const Call& call) {
  Cluster cluster(where);
  const Edit edit(cluster, call);
  const DryRun run = edit.dry_run();
  if (!edit.holds_one_flow()) return refusal(run.refusals);
  std::string notes;
  const PlanView view = plan_dry_run(edit.manifest(), run, most_trials, where, Console(notes));
  json::Document answer;
  json::Editor root(answer);
  write_problems(view.problems, root);
  write_problems(view.warnings, root, "warnings");
  root.set("notes", notes);
  if (view.flows[0].action != ObjectAction::Refuse) write_plan(root.object("plan"), view.flows[0], *run.after);
  return json::dump(answer);
}

std::string apply_draft(Cluster& cluster, const Call& call) {
  const Edit edit(cluster, call);
  const DryRun run = edit.dry_run();
  if (!run.after) return refusal(run.refusals);
  std::string notes;
  const auto [plan, refusals] = preview_edit(cluster, *run.before, *run.after, Console(notes));
  if (!refusals.empty()) return refusal(edit.manifest().problems(refusals));
  for (const StepPlan* step : with_inner(plan.steps)) {
    if (step->cancels_job && std::ranges::count(call.steps, step->name) == 0) {
      throw RequestError(
          http::conflict,
          fmt::format("step {} has started since the preview, and the edit would cancel it", step->name));
    }
  }
  return refusal(write_once([&] { return edit.write(*run.before); }));
}

}  // namespace jobflow::cli::ui
