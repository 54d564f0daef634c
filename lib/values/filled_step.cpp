#include "values/filled_step.hpp"

#include "model/names.hpp"

#include "json/hash.hpp"

namespace jobflow::values {

FilledStep fill_step(const model::Flow& flow, const model::Step& step, Filler& filler) {
  const model::FlowShortForm& shared = *flow.spec.short_form;
  const model::StepShortForm& own = *step.short_form;
  const auto parse_job = [&](std::string_view text, std::string_view path) {
    return shared.references_in_jobs || text.empty() ? filler.parse(text, path) : json::parse(text);
  };
  return {.of_flow = {filler.fill_env(shared.settings.env, "spec.env"), filler.parse(shared.settings.pod, "spec.pod")},
          .own = {filler.fill_env(own.settings.env, "env"), filler.parse(own.settings.pod, "pod")},
          .container = filler.parse(own.container, "container"),
          .job = parse_job(step.job, "job"),
          .patch = parse_job(step.patch, "patch.jobSpec"),
          .workspace_claim = shared.workspace.claim.empty()
                                 ? filler.fill_text(shared.workspace.claim_name, "spec.workspace.claimName")
                                 : model::workspace_claim_name(flow.meta.name)};
}

std::string take_placement(FilledStep& filled) {
  std::string placement;
  const auto take = [&](json::Value& holder, std::string_view field) {
    if (json::at(holder, field).IsNull()) return;
    placement.append(field).append(json::canonical(json::at(holder, field)));
    holder.EraseMember(std::string(field));
  };
  take(filled.container, "resources");
  for (json::Value* pod : {&filled.of_flow.pod, &filled.own.pod}) {
    for (const std::string_view field :
         {"nodeSelector", "affinity", "tolerations", "priorityClassName", "imagePullSecrets"})
      take(*pod, field);
  }
  return placement;
}

}  // namespace jobflow::values
