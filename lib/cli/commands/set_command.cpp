#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/cluster/namespace_templates.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/cluster/stored_results.hpp"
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
  const StoredFlow before(stored);
  const StoredFlow after(edited);

  plan::Preview outcome{.refusals = after.flow.errors};
  if (outcome.refusals.empty()) {
    NamespaceTemplates templates;
    templates.list(cluster, cluster.ns());
    outcome = plan::preview(after.flow, store::read_status(edited, before.flow),
                            jobs_for_preview(cluster, after.flow, console).get(), &templates.digests(),
                            std::chrono::floor<model::Duration>(cluster.loop().wall_time()), result_finder(cluster, after.flow, templates, console));
  }
  for (const model::FieldError& error : outcome.refusals) console.error(model::to_string(error));
  if (!outcome.refusals.empty()) return EXIT_FAILURE;

  FlowPlan plan{.ns = cluster.ns(),
                .name = options.name,
                .fields = changed_policies(stored, edited),
                .steps = plan_steps(view_flow(before.flow, after.stored), before.flow.spec, after.flow, outcome)};
  const bool changes = !plan.fields.empty();
  plan.action = changes ? ObjectAction::Update : ObjectAction::Keep;
  console.print(render_plan({.flows = {std::move(plan)}}, {.style = console.style()}));
  if (!changes || options.dry_run) return EXIT_SUCCESS;
  cluster.call(params_patch(cluster, options, stored, false));
  console.print(fmt::format("jobflow.flow.volcano.sh/{} configured\n", printable(options.name)));
  return EXIT_SUCCESS;
}

}  // namespace jobflow::cli
