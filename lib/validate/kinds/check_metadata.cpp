#include "validate/kinds/check_metadata.hpp"

namespace jobflow::validate {
namespace {

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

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

}  // namespace jobflow::validate
