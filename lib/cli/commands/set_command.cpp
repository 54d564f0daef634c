#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/cluster/edit_preview.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/commands.hpp"
#include "cli/input/assignments.hpp"
#include "cli/render/render_plan.hpp"
#include "store/read_status.hpp"

namespace jobflow::cli {
namespace {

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

}  // namespace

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

}  // namespace jobflow::cli
