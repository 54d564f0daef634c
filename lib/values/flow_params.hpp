// The parameters that a step gives its sub-flow.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::values {

// Fills in the references in the step's `flow.params`. Where a value is nothing but one reference to a parameter or to
// an item's value, it keeps the type of what it refers to, so a list stays a list. Throws InvalidField.
json::Document fill_flow_params(const model::Flow& flow, const model::Step& step, const model::Resolve& resolve,
                                const model::Item& item = {});

}  // namespace jobflow::values
