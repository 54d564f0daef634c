#include "cli/commands/change/undo_command.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "cli/cluster/spec_patch.hpp"
#include "cli/past/entries.hpp"
#include "cli/past/revisions.hpp"
#include "cli/preview/edit_preview.hpp"
#include "cli/render/render_plan.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t max_refusal_bytes = 2000;

json::Document send_patch(Cluster& cluster, const std::string& name, const std::string& patch, bool dry_run) {
  const std::string target = kube::with_query(job_flows.object(cluster.ns(), name), "fieldManager", field_manager);
  return cluster.call({.method = kube::Method::Patch,
                       .target = dry_run ? kube::with_query(target, "dryRun", "All") : target,
                       .body = patch,
                       .content_type = kube::media::json_patch});
}

std::string token_of(const UndoPreview& undo) {
  std::string text = undo.patch;
  for (const StepPlan* step : with_inner(undo.plan.steps)) {
    if (step->action == StepAction::Rerun || step->cancels_job)
      text += fmt::format("\n{} {}", step->name, step->cancels_job);
  }
  return hex_digest(text);
}

}  // namespace

UndoPreview preview_undo(Cluster& cluster, const UndoOptions& options, const Console& console) {
  const json::Document stored = get_flow(cluster, options.name);
  const model::Flow flow = StoredFlow(stored).flow;
  if (const std::string& root = flow.spec.short_form->caller.root; !root.empty())
    throw std::runtime_error(fmt::format(R"(jobflow "{}" is a sub-flow: undo the edit of "{}")", options.name, root));
  const std::vector<Revision> revisions = revisions_of(stored, list_entries(cluster, options.name, flow.meta.uid));
  const Revision& wanted =
      options.revision > 0 ? find_revision(revisions, options.revision) : previous_revision(revisions);

  const json::Value& present = json::at(stored, "spec");
  SpecPatch patch(stored);
  patch.add_changes(present, with_controls_of(present, json::parse(wanted.spec)));
  UndoPreview undo{.revision = wanted.generation, .patch = patch.text()};
  undo.result = send_patch(cluster, options.name, undo.patch, true);
  EditPreview preview = preview_edit(cluster, stored, undo.result, console);
  if (!preview.refusals.empty()) {
    throw std::runtime_error(fmt::format("revision {} cannot be brought back: {}", wanted.generation,
                                         model::to_string(preview.refusals, max_refusal_bytes)));
  }
  undo.plan = std::move(preview.plan);
  undo.token = token_of(undo);
  return undo;
}

int run_undo(const UndoOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const UndoPreview undo = preview_undo(cluster, options, console);
  if (!options.shown_token.empty() && undo.token != options.shown_token)
    throw RequestError(http::conflict, "the flow has moved on, so this would no longer do what was shown");
  console.print(render_plan({.flows = {undo.plan}}, {.style = console.style()}));
  if (undo.plan.action != ObjectAction::Update) return EXIT_SUCCESS;
  if (!options.dry_run) send_patch(cluster, options.name, undo.patch, false);
  console.print(fmt::format("jobflow.flow.volcano.sh/{} rolled back to revision {}{}\n", printable(options.name),
                            undo.revision, options.dry_run ? " (dry run)" : ""));
  return EXIT_SUCCESS;
}

void add_undo(Parser& parser) {
  Command command =
      parser.add("undo", "Bring back an earlier spec, and show what runs again",
                 {"kubectl jobflow undo training", "kubectl jobflow undo training --to-revision=2 --dry-run"});
  UndoOptions& options = command.runs(run_undo);
  add_name(command, options.name).required();
  command.number({"--to-revision", "N", "A revision that `history` lists (default: the previous one)"},
                 options.revision, 0);
  add_dry_run(command, options.dry_run);
}

}  // namespace jobflow::cli
