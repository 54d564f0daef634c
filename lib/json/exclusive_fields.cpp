#include "json/exclusive_fields.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace jobflow::json {
namespace {

using Names = std::vector<std::string_view>;

bool has(const Names& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// An object may have only one of the fields.
struct OneOf {
  Names places;
  Names fields;  // empty: all but `shared`, so that new kinds of source are covered too
  Names shared;

  bool covers(std::string_view field) const { return fields.empty() ? !has(shared, field) : has(fields, field); }
};

const OneOf* one_of_at(std::string_view place) {
  static const auto all = std::to_array<OneOf>({
      {.places = {"env"}, .fields = {"value", "valueFrom"}},
      {.places = {"valueFrom", "postStart", "preStop"}},
      {.places = {"volumes", "resourceClaims"}, .shared = {"name", "mountPath"}},
      {.places = {"volumeMounts"}, .fields = {"subPath", "subPathExpr"}},
      {.places = {"livenessProbe", "readinessProbe", "startupProbe"},
       .fields = {"exec", "httpGet", "tcpSocket", "grpc"}},
      {.places = {"spec"}, .fields = {"serviceAccountName", "serviceAccount"}},
      {.places = {"networkTopology"}, .fields = {"highestTierAllowed", "highestTierName"}},
      {.places = {"annotations"},
       .fields = {"kueue.x-k8s.io/podset-required-topology", "kueue.x-k8s.io/podset-preferred-topology",
                  "kueue.x-k8s.io/podset-unconstrained-topology"}},
  });
  const auto* found = std::ranges::find_if(all, [&](const OneOf& one) { return has(one.places, place); });
  return found == all.end() ? nullptr : found;
}

// The type says which other fields the object may have.
bool changes_type(std::string_view field, const Value& base, const Value& patch) {
  return (field == "seccompProfile" || field == "appArmorProfile") && at(patch, "type").IsString() &&
         at(patch, "type") != at(base, "type");
}

}  // namespace

void drop_excluded_fields(std::string_view field, Value& base, const Value& patch) {
  if (changes_type(field, base, patch)) base.RemoveAllMembers();
  const OneOf* one_of = one_of_at(field);
  if (one_of == nullptr) return;
  const auto patched = members(patch);
  const auto choice = std::ranges::find_if(patched, [&](const Value::Member& member) {
    return !member.value.IsNull() && one_of->covers(text(member.name));
  });
  if (choice == patched.end()) return;
  for (auto member = base.MemberBegin(); member != base.MemberEnd();) {
    const bool excluded = member->name != choice->name && one_of->covers(text(member->name));
    member = excluded ? base.RemoveMember(member) : member + 1;
  }
}

}  // namespace jobflow::json
