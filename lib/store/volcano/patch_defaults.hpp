// Volcano's stock CRD adds defaults to a patch. They must not override the template, nor count as an edit.
#pragma once

#include <optional>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::store {

// A field of the record. Once the CRD has been replaced, nothing else tells that the stored patches hold such defaults.
inline constexpr std::string_view patches_defaulted_field = "stockDefaults";

// What is hashed of a patch. Each text is empty where it has nothing to add.
struct PatchDigests {
  std::string fields;         // without the values that the CRD may have added
  std::string with_defaults;  // where the user spelled such a value out
  bool inexact = false;       // that cannot be told
  bool defaulted = false;     // the server may have added to it
};

class PatchReader {
 public:
  explicit PatchReader(const json::Value& flow) : flow_(flow) {}
  // `filled` is the step's patch with its values. Takes out of the step's own what the server has added.
  PatchDigests read(model::Step& step, json::Document& filled);

 private:
  const json::Value& flow_;
  std::optional<bool> through_stock_crd_;
};

// It leaves those defaults out too, so a change of CRDs changes no digest.
model::TemplateDigest template_digest(const json::Value& spec);
// The same for a JobFlowTemplate.
model::TemplateDigest flow_template_digest(const json::Value& spec);

}  // namespace jobflow::store
