// Volcano's stock CRD adds defaults to a patch. They must not override the template, nor count as an edit.
#pragma once

#include <optional>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::store {

// A field of the record. Once the CRD has been replaced, nothing else tells that the stored patches hold such defaults.
inline constexpr std::string_view patches_defaulted_field = "stockDefaults";

// The texts of a patch that go into its step's definition. Each is empty if there is nothing to hash.
struct PatchDigests {
  std::string fields;         // the patch without the values that the CRD may have added
  std::string with_defaults;  // the whole patch, if the user spelled out such a value
  bool inexact = false;       // there is no telling whether the user or the server wrote those values
  bool defaulted = false;     // the server may have added defaults to the patch
};

class PatchReader {
 public:
  explicit PatchReader(const json::Value& flow) : flow_(flow) {}
  // `filled` is the step's patch with its references filled in. This also removes the server's defaults from
  // `step.patch`.
  PatchDigests read(model::Step& step, json::Document& filled);

 private:
  const json::Value& flow_;
  std::optional<bool> through_stock_crd_;
};

// Hashes a JobTemplate's spec without the stock CRD's defaults, so that replacing the CRDs changes no digest.
model::TemplateDigest template_digest(const json::Value& spec);
// Hashes a JobFlowTemplate's spec.
model::TemplateDigest flow_template_digest(const json::Value& spec);

}  // namespace jobflow::store
