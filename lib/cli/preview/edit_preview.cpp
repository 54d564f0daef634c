#include "cli/preview/edit_preview.hpp"

#include "cli/cluster/stored_flow.hpp"
#include "cli/preview/previewer.hpp"
#include "store/load_flow.hpp"
#include "validate/validate_update.hpp"

namespace jobflow::cli {
namespace {

// What the webhook would refuse, had the cluster one.
model::Errors new_strict_errors(const json::Value& stored, const json::Value& edited) {
  const model::Flow after = store::load_flow(edited, {.strict = true});
  if (after.errors.empty()) return {};
  const model::Flow before = store::load_flow(stored, {.strict = true});
  return validate::new_errors(before.errors, after.errors, before.spec.steps, after.spec.steps);
}

}  // namespace

EditPreview preview_edit(Cluster& cluster, const json::Value& stored, const json::Value& edited,
                         const Console& console) {
  const StoredFlow before(stored);
  const StoredFlow after(edited);
  if (!after.flow.errors.empty()) return {.refusals = after.flow.errors};
  if (model::Errors errors = new_strict_errors(stored, edited); !errors.empty()) return {.refusals = std::move(errors)};
  TreePreview outcome = Previewer(cluster, cluster.ns(), console)
                            .preview(after.flow, store::read_status(edited, before.flow),
                                     jobs_for_preview(cluster, before, console).get());
  if (!outcome.refusals.empty()) return {.refusals = std::move(outcome.refusals)};
  return {{.ns = cluster.ns(),
           .name = after.flow.meta.name,
           .action = json::at(stored, "spec") == json::at(edited, "spec") ? ObjectAction::Keep : ObjectAction::Update,
           .fields = changed_policies(stored, edited),
           .steps = plan_steps(view_flow(before.flow, after.stored), before.flow.spec, after.flow, outcome)}};
}

}  // namespace jobflow::cli
