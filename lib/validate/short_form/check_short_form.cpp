#include "validate/short_form/check_short_form.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/names.hpp"
#include "model/pipeline/reference.hpp"
#include "model/pipeline/requirements.hpp"
#include "validate/inline_jobs/check_metadata.hpp"
#include "validate/inline_jobs/inline_job.hpp"
#include "validate/short_form/check_files.hpp"
#include "values/filler.hpp"

namespace jobflow::validate {
namespace {

using model::ErrorType;

bool is_scalar(const json::Value& value) {
  return value.IsString() || value.IsNumber() || value.IsBool();
}

bool is_flat_object(const json::Value& value) {
  return value.IsObject() && std::ranges::all_of(json::members(value), is_scalar, &json::Value::Member::value);
}

void check_scalar(const Field& field) {
  if (!is_scalar(field.value())) field.report(ErrorType::TypeInvalid, "must be a text, a number, or true or false");
}

void check_settings(const Field& holder) {
  const auto is_allowed = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '='; };
  for (const auto& [name, variable] : holder["env"].entries()) {
    if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
      variable.report_text(ErrorType::Invalid, name, "the name of a variable is printable ASCII without '='");
    }
    check_scalar(variable);
  }
  holder["pod"].object().shallow();
  check_labels_and_annotations(holder);
}

void check_workspace(const Field& workspace, std::string_view flow_name) {
  if (!workspace.object().value().IsObject()) return;
  const Field path = workspace["mountPath"].required();
  if (const auto text = path.text(); text && !text->starts_with('/'))
    path.report(ErrorType::Invalid, "must be an absolute path");
  const Field claim = workspace["claim"].object();
  claim.shallow();
  workspace["claimName"].text(syntax::subdomain);
  workspace["readOnly"].flag();
  if (claim.present() == workspace["claimName"].present()) {
    claim.report(claim.present() ? ErrorType::Forbidden : ErrorType::Required,
                 "exactly one of claim and claimName must be set");
  } else if (claim.present() && model::workspace_claim_name(flow_name).size() > max_name_length) {
    claim.report(ErrorType::Forbidden, "the flow's name is too long to name a claim after it");
  }
}

void check_container(const Field& step) {
  const Field container = step["container"].object();
  container.shallow();
  if (!container.value().IsObject() || !is_lone_container(step.value())) return;
  if (container["image"].empty())
    container["image"].report(ErrorType::Required, "the step has no template or job to take it from");
  if (container["name"].text().value_or("main") != "main")
    container["name"].report(ErrorType::Invalid, "a lone container is named main");
}

void check_outputs(const Field& outputs) {
  check_count(outputs, json::items(outputs.value()).size(), model::max_outputs);
  std::set<std::string_view> seen;
  for (const Field& output : outputs.items()) {
    const auto name = output.text();
    if (name) check_value_name(output, *name);
    if (name && !seen.insert(*name).second) output.report(ErrorType::Duplicate);
  }
}

void check_requirement(const Field& entry) {
  const Field value = entry.object()["value"].required();
  const model::Requirement kind{.comparison = entry["operator"].required().choice<model::Requirement::Operator>()};
  std::vector<Field> operands = entry["values"].items();
  if (operands.empty()) entry["values"].report(ErrorType::Required);
  if (operands.size() > 1 && kind.compares_numbers())
    entry["values"].report(ErrorType::Invalid, "must be one number for this operator");
  if (value.present()) operands.push_back(value);
  for (const Field& operand : operands) {
    check_scalar(operand);
    if (kind.compares_numbers() && !model::parse_number(values::as_text(operand.value())))
      operand.report(ErrorType::Invalid, "must be a number for this operator");
  }
}

void check_locks(const Field& locks) {
  check_count(locks, json::items(locks.value()).size(), model::max_locks);
  for (const Field& lock : locks.items()) {
    if (lock.object()["name"].required().text(syntax::without_control, max_name_length) == "")
      lock["name"].report(ErrorType::Required);
    lock["limit"].integer();
  }
}

// What the flow hands to its caller.
void check_handed_back(const Field& map) {
  check_count(map, json::members(map.value()).size(), model::max_outputs / 2);
  for (const auto& [name, value] : map.entries()) {
    check_value_name(value, name);
    check_scalar(value);
  }
}

}  // namespace

void check_value_name(const Field& field, std::string_view name) {
  if (model::is_value_name(name) && name.size() <= max_label_length) return;
  field.report_text(ErrorType::Invalid, name, "a name has at most 63 letters, digits, '_' and '-'");
}

void check_count(const Field& field, std::size_t count, std::size_t most) {
  if (count <= most) return;
  const json::Value shown(static_cast<std::uint64_t>(count));
  field.with(shown).report(ErrorType::TooMany, fmt::format("must have at most {} items", most));
}

void check_params(const Field& params) {
  check_count(params, json::members(params.value()).size(), model::max_params);
  for (const auto& [name, param] : params.entries()) {
    check_value_name(param, name);
    const auto fits_list = [](const json::Value& item) { return is_scalar(item) || is_flat_object(item); };
    const bool is_list = param.value().IsArray() && std::ranges::all_of(json::items(param.value()), fits_list);
    if (is_list || is_scalar(param.value())) continue;
    param.report(ErrorType::TypeInvalid,
                 "must be a text, a number, true or false, or a list of those or of flat objects");
  }
}

void check_short_form(const Field& spec, std::string_view flow_name) {
  check_params(spec["params"]);
  check_settings(spec);
  check_workspace(spec["workspace"], flow_name);
  check_artifact_store(spec);
  check_handed_back(spec["outputs"]);
  check_handed_back(spec["artifacts"]);
  for (const Field& step : spec["flows"].items()) {
    check_settings(step);
    check_container(step);
    check_outputs(step["outputs"]);
    check_step_files(step, spec);
    check_locks(step["locks"]);
    for (const Field& entry : step["if"].items()) check_requirement(entry);
  }
}

}  // namespace jobflow::validate
