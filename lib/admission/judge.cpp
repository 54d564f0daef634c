#include "admission/judge.hpp"

#include <fmt/core.h>

#include <utility>

#include "admission/edit_warnings.hpp"
#include "admission/object_warnings.hpp"
#include "api/names.hpp"
#include "api/status_codec.hpp"
#include "api/validate_update.hpp"
#include "json/hash.hpp"

namespace jobflow::admission {
namespace {

bool keeps_spec(const Request& request) {
  if (request.operation != Operation::Update) return false;
  const json::Value& spec = json::at(request.object, "spec");
  const json::Value& old_spec = json::at(request.old_object, "spec");
  return !json::too_deep(spec) && !json::too_deep(old_spec) && json::fingerprint(spec) == json::fingerprint(old_spec);
}

bool keeps_kueue_labels(const Request& request) {
  const api::Metadata now = api::read_metadata(request.object);
  const api::Metadata old = api::read_metadata(request.old_object);
  return now.queue_name == old.queue_name && now.priority_class == old.priority_class;
}

bool is_ours(const json::Value& flow) {
  const std::string_view manager = json::text(json::at(flow, "spec", "managedBy"));
  return manager.empty() || manager == api::operator_name;
}

// Empty if the record cannot be read. The edit may be the user's way out of that, so it is no reason to refuse.
std::optional<api::StoredStatus> read_status(const json::Value& flow, Warnings& warnings) {
  try {
    return api::read_status(flow);
  } catch (const api::UnreadableRecord& error) {
    warnings.add(fmt::format("no preview of this edit, since the flow's record is unreadable: {}", error.what()));
    return std::nullopt;
  }
}

void preview(const api::Flow& flow, api::StoredStatus stored, Verdict& verdict) {
  plan::Edit edit = plan::preview(flow, std::move(stored.record), stored.volcano);
  verdict.errors = std::move(edit.refusals);
  if (verdict.errors.empty()) warn_of_changes(edit.changes, verdict.warnings);
}

}  // namespace

Verdict judge_flow(const Request& request, const api::ValidationOptions& options,
                   const TemplateExists& template_exists) {
  // Finalizers, other labels and the operator's own record annotation always pass, and the flow is not even decoded.
  const bool same_spec = keeps_spec(request);
  if (same_spec && keeps_kueue_labels(request)) return {};

  // Another controller has its own topology levels, templates and record.
  const bool ours = is_ours(request.object);
  const api::ValidationOptions& rules = ours ? options : api::ValidationOptions{};
  api::Flow flow = api::read_flow(request.object, rules);
  flow.meta.ns = request.ns;

  Verdict verdict;
  if (request.operation == Operation::Create) {
    verdict.errors = flow.errors;
  } else {
    const api::Flow old = api::read_flow(request.old_object, rules);
    auto stored = ours && !same_spec ? read_status(request.old_object, verdict.warnings) : std::nullopt;
    const api::Started started = stored ? api::find_started(old, stored->record, stored->volcano) : api::Started{};
    verdict.errors = api::validate_flow_update(old, flow, started);
    if (verdict.errors.empty()) {
      warn_of_errors("the flow is still invalid", flow.errors, verdict.warnings);
      if (stored && flow.errors.empty() && !flow.meta.deleting) preview(flow, std::move(*stored), verdict);
    }
  }
  if (same_spec) return verdict;

  // With a refusal too, since a misspelt field may be its cause.
  warn_of_unknown_fields(request.object, verdict.warnings);
  if (ours && verdict.errors.empty()) {
    warn_of_missing_templates(flow, template_exists, verdict.warnings);
    warn_of_overridden_names(request.object, request.ns, verdict.warnings);
  }
  return verdict;
}

Verdict judge_template(const Request& request) {
  if (keeps_spec(request)) return {};
  const api::Errors errors = api::validate_template(request.object);
  Verdict verdict{.errors = errors};
  if (request.operation == Operation::Update) {
    verdict.errors = api::validate_template_update(api::validate_template(request.old_object), errors);
    if (verdict.errors.empty()) warn_of_errors("the template is still invalid", errors, verdict.warnings);
  }
  if (errors.empty()) warn_of_errors("runs only with a patch", api::template_gaps(request.object), verdict.warnings);
  warn_of_unknown_fields(request.object, verdict.warnings);
  return verdict;
}

}  // namespace jobflow::admission
