// Checks the steps whose jobs are not of a built-in kind against the cluster's JobKinds.
#pragma once

#include "admission/warnings.hpp"
#include "admission/webhook.hpp"
#include "model/flow.hpp"

namespace jobflow::admission {

// For each step, the first field that its kind cannot honour.
model::Errors unsupported_fields(const model::Flow& flow, const Lookups& lookups);
// An unusable kind is only a warning, since its steps start by themselves once it can be used.
void warn_of_unusable_kinds(const model::Flow& flow, const Lookups& lookups, Warnings& warnings);

}  // namespace jobflow::admission
