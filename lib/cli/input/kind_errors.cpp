#include "cli/input/kind_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "model/job_kind.hpp"
#include "model/names.hpp"
#include "validate/field.hpp"
#include "validate/syntax.hpp"

namespace jobflow::cli {
namespace {

using model::ErrorType;
using validate::Field;

constexpr std::size_t most_entries = 16;
constexpr std::int64_t longest_name = 63;

void check_fields(const Field& object, std::initializer_list<std::string_view> known) {
  for (const auto& member : json::members(object.value())) {
    if (std::ranges::count(known, json::text(member.name)) == 0)
      object[json::text(member.name)].report(ErrorType::Forbidden,
                                             fmt::format("unknown field; there are {}", fmt::join(known, ", ")));
  }
}

// Only a path into the spec may have a *.
void check_path(const Field& field, std::string_view root) {
  const std::optional<std::string_view> path = field.text();
  if (!path) return;
  const auto is_key = [&](const auto& piece) {
    const std::string_view key(piece.begin(), piece.end());
    const auto fits = [](char letter) { return is_alphanumeric(letter) || letter == '-' || letter == '_'; };
    return (key == "*" && root == "spec.") || (!key.empty() && std::ranges::all_of(key, fits));
  };
  if (!path->starts_with(root) || !std::ranges::all_of(std::views::split(*path, '.'), is_key))
    field.report(ErrorType::Invalid, fmt::format("must be keys with dots between them, and start with {}", root));
}

std::vector<Field> entries_of(const Field& list) {
  std::vector<Field> entries = list.items();
  if (entries.size() > most_entries)
    list.report(ErrorType::Forbidden, fmt::format("may have at most {} entries", most_entries));
  return entries;
}

void check_rules(const Field& list) {
  if (list.value().IsArray() && list.value().Empty()) list.report(ErrorType::Required, "must have an entry");
  for (const Field& rule : entries_of(list)) {
    check_fields(rule.object(), {"condition", "field", "values"});
    check_path(rule["field"], "status.");
    const bool has_condition = !rule["condition"].text().value_or("").empty();
    if (has_condition == rule["field"].present() || rule["field"].present() == rule["values"].texts().empty())
      rule.report(ErrorType::Forbidden, "must have either a condition, or a field with its values");
  }
}

void check_identity(const Field& root) {
  const Field api_version = root["spec"]["apiVersion"].required();
  const Field name = root["spec"]["kind"].required();
  const model::JobKind kind(api_version.text().value_or(""), name.text().value_or(""));
  if (kind->api_version.empty() || kind->kind.empty()) return;
  const auto same_group = [&](const model::JobKind& other) { return other.group() == kind.group(); };
  const std::string wanted = fmt::format("{}.{}", kind->plural, kind.group());
  if (kind.group().find('.') == std::string_view::npos || !validate::syntax::subdomain.matches(kind.group())) {
    api_version.report(ErrorType::Invalid,
                       "must be the group and version of a custom resource, such as kubeflow.org/v1");
  } else if (std::ranges::any_of(model::built_in_kinds(), same_group)) {
    api_version.report(ErrorType::Invalid, "the kinds of this group are built in");
  } else if (!is_letter(kind->kind.front()) || !std::ranges::all_of(kind->kind, is_alphanumeric)) {
    name.report(ErrorType::Invalid, "must be letters and digits, such as PyTorchJob");
  } else if (root["metadata"]["name"].text() != wanted) {
    root["metadata"]["name"].report(ErrorType::Invalid, "must be the kind's regular plural and its group: " + wanted);
  }
}

}  // namespace

model::Errors kind_errors(const json::Value& object) {
  model::Errors errors;
  const Field root(object, "", errors);
  const Field spec = root["spec"].required().object();
  if (!errors.empty()) return errors;
  check_fields(spec, {"apiVersion", "kind", "podTemplates", "resultTemplate", "podLabel", "maxNameLength", "running",
                      "succeeded", "failed"});
  check_identity(root);
  for (const Field& path : entries_of(spec["podTemplates"])) check_path(path, "spec.");
  check_path(spec["resultTemplate"], "spec.");
  spec["podLabel"].text();
  spec["maxNameLength"].integer(static_cast<std::int64_t>(model::shortest_item_length), longest_name);
  check_rules(spec["running"]);
  check_rules(spec["succeeded"].required());
  check_rules(spec["failed"].required());
  return errors;
}

}  // namespace jobflow::cli
