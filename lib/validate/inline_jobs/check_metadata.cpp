#include "validate/inline_jobs/check_metadata.hpp"
#include "base/text.hpp"

namespace jobflow::validate {
namespace {

void report_key(const Field& entry, std::string_view key) {
  entry.report_text(model::ErrorType::Invalid, key, std::string("the key ").append(syntax::label_key.demand));
}

}  // namespace

void check_labels_and_annotations(const Field& metadata) {
  for (const auto& [key, label] : metadata["labels"].entries()) {
    if (!syntax::label_key.matches(key)) report_key(label, key);
    label.text(syntax::label_value);
  }
  for (const auto& [key, annotation] : metadata["annotations"].entries()) {
    // Kubernetes lets an annotation's domain have capitals.
    if (!syntax::label_key.matches(lower_case(key))) report_key(annotation, key);
    annotation.text();
  }
}

void check_metadata(const Field& metadata, bool strict) {
  // Empty while generateName has not been applied.
  if (!metadata.object()["name"].empty()) metadata["name"].text(syntax::subdomain);
  check_labels_and_annotations(metadata);
  if (!strict) return;
  if (metadata["name"].empty() && metadata["generateName"].text().value_or("").empty()) {
    metadata["name"].report(model::ErrorType::Required, "name or generateName is required");
  }
  if (!metadata["namespace"].empty()) metadata["namespace"].text(syntax::dns_label);
}

}  // namespace jobflow::validate
