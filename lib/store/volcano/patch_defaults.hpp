// Volcano's stock CRD adds defaults to a patch. They must not override the template, nor count as an edit.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::store {

// A field of the record. Once the CRD has been replaced, nothing else tells that the stored patches hold such defaults.
inline constexpr std::string_view patches_defaulted_field = "stockDefaults";

// Takes them out of the steps' patches where the server may have added them, and ends each step's definition with
// what it has of the patch. `flow` was read from `object`.
void define_patches(const json::Value& object, model::Flow& flow);

}  // namespace jobflow::store
