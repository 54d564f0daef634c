#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/input/assignments.hpp"
#include "cli/preview/edit_preview.hpp"
#include "cli/render/render_plan.hpp"
#include "store/read_status.hpp"

namespace jobflow::cli {
namespace {

struct SetOptions {
  std::string name;
  std::vector<std::string> params;  // each name=value
  bool dry_run = false;
};

kube::Request params_patch(const Cluster& cluster, const SetOptions& options, const json::Value& flow, bool dry_run) {
  json::Document patch;
  json::Editor(patch).object("metadata").copy("uid", json::at(flow, "metadata", "uid"));
  assign_params(options.params, json::at(flow, "spec", "params"), json::Editor(patch).object("spec").object("params"));
  const std::string target =
      kube::with_query(job_flows.object(cluster.ns(), options.name), "fieldManager", field_manager);
  return {.method = kube::Method::Patch,
          .target = dry_run ? kube::with_query(target, "dryRun", "All") : target,
          .body = json::dump(patch),
          .content_type = kube::media::merge_patch};
}

std::vector<std::string> starts_of_assignments(const FlowView& flow) {
  std::vector<std::string> starts;
  for (const auto& [name, value] : flow.params) starts.push_back(name + "=");
  return starts;
}

int run_set(const SetOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const json::Document stored = get_flow(cluster, options.name);
  const json::Document edited = cluster.call(params_patch(cluster, options, stored, true));
  auto [plan, refusals] = preview_edit(cluster, stored, edited, console);
  for (const model::FieldError& error : refusals) console.error(model::to_string(error));
  if (!refusals.empty()) return EXIT_FAILURE;

  const bool changes = plan.action == ObjectAction::Update;
  console.print(render_plan({.flows = {std::move(plan)}}, {.style = console.style()}));
  if (!changes || options.dry_run) return EXIT_SUCCESS;
  cluster.call(params_patch(cluster, options, stored, false));
  console.print(fmt::format("jobflow.flow.volcano.sh/{} configured\n", printable(options.name)));
  return EXIT_SUCCESS;
}

}  // namespace

void add_set(Parser& parser) {
  Command command = parser.add(
      "set", "Change a flow's parameters, and show what runs again",
      {"kubectl jobflow set training rate=0.01", "kubectl jobflow set training rate=0.01 bar=0.8 --dry-run"});
  SetOptions& options = command.runs(run_set);
  add_name(command, options.name).required();
  command.texts({"ASSIGNMENT", "", "A parameter, as name=value"}, options.params).required();
  command.completion().parts = starts_of_assignments;
  command.completion().repeats = true;
  add_dry_run(command, options.dry_run);
}

}  // namespace jobflow::cli
