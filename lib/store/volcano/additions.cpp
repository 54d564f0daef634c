#include "store/volcano/additions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "validate/schema/schema.hpp"

namespace jobflow::store {
namespace {

// Volcano's own fields, and those that are safe to lose. Whatever else our CRD declares is an addition.
constexpr auto safe_fields = std::to_array<std::string_view>(
    {"spec.jobRetainPolicy", "spec.retryPolicy.backoff", "spec.flows.name", "spec.flows.patch", "spec.flows.rerun",
     "spec.flows.retry", "spec.flows.retryPolicy.backoff", "spec.flows.dependsOn.targets",
     "spec.flows.dependsOn.probe"});

// A step's fields whose defaults the CRD cannot state.
bool repeats_default(std::string_view path, const json::Value& value, const json::Value& holder) {
  if (path == "spec.flows.template") return json::text(value) == json::text(json::at(holder, "name"));
  return path == "spec.flows.retryPolicy.limit" && json::integer(value) == 0;
}

// `value` is an object or a list of objects. The recursion is as deep as the CRD.
bool holds_addition(const json::Value& value, const validate::Schema& schema, const std::string& path) {
  const auto holders = value.IsArray() ? json::items(value) : std::span(&value, 1);
  return std::ranges::any_of(schema.fields, [&](const validate::Schema& field) {
    const std::string inner_path = path + "." + std::string(field.name);
    if (std::ranges::find(safe_fields, inner_path) != safe_fields.end()) return false;
    return std::ranges::any_of(holders, [&](const json::Value& holder) {
      const json::Value& inner = json::at(holder, field.name);
      if (field.is_default(inner) || repeats_default(inner_path, inner, holder)) return false;
      return field.fields.empty() || holds_addition(inner, field, inner_path);
    });
  });
}

bool is_owned_but_absent(const json::Value& object, const std::string& part, std::string_view field) {
  const auto owns = [&](const json::Value& manager) {
    return json::at(json::at(manager, "fieldsV1", "f:" + part), std::string("f:").append(field)).IsObject();
  };
  return json::at(object, part, field).IsNull() &&
         std::ranges::any_of(json::items(json::at(object, "metadata", "managedFields")), owns);
}

}  // namespace

bool uses_additions(const json::Value& object) {
  return holds_addition(json::at(object, "spec"), *validate::flow_schema().field("spec"), "spec");
}

bool has_lost_additions(const json::Value& object) {
  // Another controller's flow has no status of ours.
  return (is_owned_but_absent(object, "status", uses_additions_field) ||
          is_owned_but_absent(object, "spec", "managedBy")) &&
         !uses_additions(object);
}

std::string dropped_field_message(std::string_view field) {
  return fmt::format("the cluster has Volcano's stock JobFlow CRD, which drops `{}`: install manifests/volcano", field);
}

}  // namespace jobflow::store
