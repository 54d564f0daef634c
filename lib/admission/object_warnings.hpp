// Warns of what is allowed in an object, but is unlikely to do what its author meant.
#pragma once

#include "admission/warnings.hpp"
#include "admission/webhook.hpp"
#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::admission {

// Turns errors into warnings. `what` introduces each, as in "the flow is still invalid".
void warn_of_errors(std::string_view what, const model::Errors& errors, Warnings& warnings);
// Leaves out fields that look like misspellings of known ones, since the validator refuses those.
void warn_of_unknown_fields(const json::Value& object, Warnings& warnings);
void warn_of_size(const model::Flow& flow, Warnings& warnings);
void warn_of_texts(const json::Value& object, Warnings& warnings);
void warn_of_missing_templates(const model::Flow& flow, const Lookups& lookups, Warnings& warnings);
// Warns of an inline job's own name, namespace, owners and finalizers, which the operator ignores.
void warn_of_overridden_names(const json::Value& flow, std::string_view ns, Warnings& warnings);

}  // namespace jobflow::admission
