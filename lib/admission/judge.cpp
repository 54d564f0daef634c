#include "admission/judge.hpp"

#include <fmt/core.h>
#include <chrono>

#include "admission/described_steps.hpp"
#include "admission/edit_warnings.hpp"
#include "admission/object_warnings.hpp"
#include "json/hash.hpp"
#include "model/names.hpp"
#include "plan/preview.hpp"
#include "schedule/cron_flow.hpp"
#include "store/load_flow.hpp"
#include "store/read_status.hpp"
#include "validate/validate_update.hpp"

namespace jobflow::admission {
namespace {

constexpr std::string_view still_invalid = "the flow is still invalid";

bool keeps_spec(const Review& request) {
  if (request.operation != Operation::Update) return false;
  const json::Value& spec = json::at(request.object, "spec");
  const json::Value& old_spec = json::at(request.old_object, "spec");
  return !json::too_deep(spec) && !json::too_deep(old_spec) && json::fingerprint(spec) == json::fingerprint(old_spec);
}

bool keeps_kueue_labels(const Review& request) {
  return validate::read_metadata(request.object).kueue == validate::read_metadata(request.old_object).kueue;
}

bool is_ours(const json::Value& flow) {
  const std::string_view manager = json::text(json::at(flow, "spec", "managedBy"));
  return manager.empty() || manager == model::operator_name;
}

// The flow that a JobFlowTemplate gives, with a stand-in for each required parameter.
json::Document as_flow(const json::Value& flow_template) {
  json::Document flow;
  json::Editor root(flow);
  root.set("kind", "JobFlow").object("metadata").set("name", "flow");
  const json::Value& written = json::at(flow_template, "spec");
  if (!written.IsObject() || json::too_deep(written)) return flow;
  json::Editor spec = root.copy("spec", written).object("spec");
  spec.erase("requiredParams");
  for (const json::Value& name : json::items(json::at(written, "requiredParams")))
    spec.object("params").set(json::text(name), "1");
  return flow;
}

// A JobKind may have changed since the old flow was written, which must not stand in the way of other edits.
model::Errors newly_unsupported(const model::Flow& old, const model::Flow& flow, const Lookups& lookups) {
  return validate::new_errors(unsupported_fields(old, lookups), unsupported_fields(flow, lookups), old.spec.steps,
                              flow.spec.steps);
}

void warn_of_needs(const model::Flow& flow, const Lookups& lookups, Warnings& warnings) {
  warn_of_size(flow, warnings);
  warn_of_missing_templates(flow, lookups, warnings);
  warn_of_unusable_kinds(flow, lookups, warnings);
}

// Empty if the record cannot be read. The edit may be the user's way out of that, so it is no reason to refuse.
std::optional<model::StoredStatus> read_status(const json::Value& object, const model::Flow& flow, Warnings& warnings) {
  try {
    return store::read_status(object, flow);
  } catch (const store::UnreadableRecord& error) {
    warnings.add(fmt::format("no preview of this edit, since the flow's record is unreadable: {}", error.what()));
    return std::nullopt;
  }
}

void preview(const Review& request, const model::Flow& old, const model::Flow& flow, model::StoredStatus stored,
             Ruling& verdict) {
  const auto now = std::chrono::floor<model::Duration>(std::chrono::system_clock::now());
  const plan::Preview edit = plan::preview(flow, std::move(stored), {.now = now});
  if (edit.refusals.empty()) {
    warn_of_changes(edit.changes, flow.spec, verdict.warnings);
    return;
  }
  // The stored spec may hold an edit that got past admission, and that the operator has refused.
  const model::Errors inherited =
      old.errors.empty() ? plan::preview(old, store::read_status(request.old_object, old)).refusals : model::Errors{};
  verdict.errors = validate::new_errors(inherited, edit.refusals, old.spec.steps, flow.spec.steps);
  if (verdict.errors.empty()) warn_of_errors(still_invalid, edit.refusals, verdict.warnings);
}

void judge_update(const Review& request, const model::Flow& old, const model::Flow& flow,
                  std::optional<model::StoredStatus> stored, bool same_spec, Ruling& verdict) {
  const validate::Started started =
      stored ? validate::find_started(old, stored->record, stored->volcano) : validate::Started{};
  verdict.errors = validate::validate_flow_update(old, flow, started);
  if (!verdict.errors.empty()) return;
  warn_of_errors(still_invalid, flow.errors, verdict.warnings);
  if (stored && !same_spec && flow.errors.empty() && !flow.meta.deleting && !flow.is_child())
    preview(request, old, flow, std::move(*stored), verdict);
}

}  // namespace

Ruling judge_flow(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups) {
  // Finalizers, other labels and the operator's own record annotation always pass, and the flow is not even decoded.
  const bool same_spec = keeps_spec(request);
  if (same_spec && keeps_kueue_labels(request)) return {};

  // Another controller has its own topology levels, templates and record.
  const bool ours = is_ours(request.object);
  const validate::ValidationOptions& rules = ours ? options : validate::ValidationOptions{};
  model::Flow flow = store::load_flow(request.object, rules);
  flow.meta.ns = request.ns;

  Ruling verdict;
  if (request.operation == Operation::Create) {
    verdict.errors = flow.errors.empty() && ours ? plan::preview(flow, {}).refusals : flow.errors;
    if (ours && verdict.errors.empty()) verdict.errors = unsupported_fields(flow, lookups);
  } else {
    const model::Flow old = store::load_flow(request.old_object, rules);
    auto stored = ours ? read_status(request.old_object, old, verdict.warnings) : std::nullopt;
    if (ours && flow.errors.empty()) verdict.errors = newly_unsupported(old, flow, lookups);
    if (verdict.errors.empty()) judge_update(request, old, flow, std::move(stored), same_spec, verdict);
  }
  // The operator writes a child, and reads no warning.
  if (same_spec || flow.is_child()) return verdict;

  // With a refusal too, since an unknown field may be its cause.
  warn_of_unknown_fields(request.object, verdict.warnings);
  if (ours && verdict.errors.empty()) {
    warn_of_texts(request.object, verdict.warnings);
    warn_of_needs(flow, lookups, verdict.warnings);
    warn_of_overridden_names(request.object, request.ns, verdict.warnings);
  }
  return verdict;
}

Ruling judge_schedule(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups) {
  if (keeps_spec(request)) return {};
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const schedule::CronFlow given = schedule::read_cron_flow(request.object, options, now);
  Ruling verdict{.errors = given.errors};
  model::Flow old_flow;
  if (request.operation == Operation::Update) {
    const schedule::CronFlow old = schedule::read_cron_flow(request.old_object, options, now);
    if (old.errors.empty()) old_flow = store::load_flow(schedule::make_flow(old, now), {});
    verdict.errors = validate::new_errors(old.errors, given.errors);
    if (verdict.errors.empty()) warn_of_errors("the schedule is still invalid", given.errors, verdict.warnings);
  }
  if (!given.errors.empty()) return verdict;
  warn_of_unknown_fields(request.object, verdict.warnings);
  const json::Document object = schedule::make_flow(given, now);
  model::Flow flow = store::load_flow(object, options);
  flow.meta.ns = request.ns;
  verdict.errors = schedule::in_template(newly_unsupported(old_flow, flow, lookups));
  warn_of_texts(request.object, verdict.warnings);
  warn_of_needs(flow, lookups, verdict.warnings);
  return verdict;
}

Ruling judge_flow_template(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups) {
  if (keeps_spec(request)) return {};
  const model::Errors errors = validate::validate_flow_template(request.object, options);
  Ruling verdict{.errors = errors};
  model::Flow old_flow;
  if (request.operation == Operation::Update) {
    old_flow = validate::read_flow(as_flow(request.old_object), {});
    verdict.errors = validate::new_errors(validate::validate_flow_template(request.old_object, options), errors);
    if (verdict.errors.empty()) warn_of_errors("the template is still invalid", errors, verdict.warnings);
  }
  if (!errors.empty()) return verdict;
  const json::Document object = as_flow(request.object);
  model::Flow flow = validate::read_flow(object, {});
  flow.meta.ns = request.ns;
  verdict.errors = newly_unsupported(old_flow, flow, lookups);
  warn_of_unknown_fields(object, verdict.warnings);
  warn_of_texts(object, verdict.warnings);
  warn_of_needs(flow, lookups, verdict.warnings);
  warn_of_overridden_names(object, request.ns, verdict.warnings);
  return verdict;
}

Ruling judge_template(const Review& request) {
  if (keeps_spec(request)) return {};
  const model::Errors errors = validate::validate_template(request.object);
  Ruling verdict{.errors = errors};
  if (request.operation == Operation::Update) {
    verdict.errors = validate::new_errors(validate::validate_template(request.old_object), errors);
    if (verdict.errors.empty()) warn_of_errors("the template is still invalid", errors, verdict.warnings);
  }
  if (errors.empty())
    warn_of_errors("runs only with a patch", validate::template_gaps(request.object), verdict.warnings);
  warn_of_unknown_fields(request.object, verdict.warnings);
  warn_of_texts(request.object, verdict.warnings);
  return verdict;
}

}  // namespace jobflow::admission
