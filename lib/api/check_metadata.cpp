#include "api/check_metadata.hpp"

#include "api/names.hpp"

namespace jobflow::api {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

void report_key(const Field& entry, std::string_view key) {
  entry.report_text(ErrorType::Invalid, key, std::string("the key ").append(syntax::label_key.demand));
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

void check_queue_name(const Field& metadata) {
  const Field label = metadata["labels"].entry(key::queue_name);
  // What no label can hold has been reported as such.
  if (syntax::label_value.matches(json::text(label.value()))) label.text(syntax::subdomain);
}

}  // namespace jobflow::api
