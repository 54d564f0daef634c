#include "store/volcano/additions.hpp"

#include <algorithm>

namespace jobflow::store {
namespace {

bool step_uses_additions(const model::Step& step) {
  return step.template_name != step.name || step.retry.limit != 0 || !step.pack_domain.empty() ||
         step.depends_on.when != model::When::Succeeded || step.depends_on.strategy != model::Quantifier::All;
}

bool is_owned_but_absent(const json::Value& object, const std::string& part, std::string_view field) {
  const auto owns = [&](const json::Value& manager) {
    return json::at(manager, "fieldsV1", "f:" + part, std::string("f:").append(field)).IsObject();
  };
  return json::at(object, part, field).IsNull() &&
         std::ranges::any_of(json::items(json::at(object, "metadata", "managedFields")), owns);
}

}  // namespace

bool uses_additions(const model::FlowSpec& spec) {
  return spec.update_policy != model::UpdatePolicy::Rerun || spec.suspend || spec.parallelism || spec.ttl ||
         !spec.managed_by.empty() || spec.success.quantifier != model::Quantifier::All ||
         !spec.success.targets.empty() || spec.failure.action != model::FailureAction::Stop ||
         !spec.failure.rules.empty() || !spec.pack_domain.empty() ||
         std::ranges::any_of(spec.steps, step_uses_additions);
}

bool has_lost_additions(const json::Value& object, const model::FlowSpec& spec) {
  // Another controller's flow has no status of ours.
  return (is_owned_but_absent(object, "status", uses_additions_field) ||
          is_owned_but_absent(object, "spec", "managedBy")) &&
         !uses_additions(spec);
}

bool looks_stock(const json::Value& object) {
  return json::at(object, "spec", "updatePolicy").IsNull();
}

}  // namespace jobflow::store
