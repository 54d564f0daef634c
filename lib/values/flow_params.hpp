// The parameters that a step gives its sub-flow.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::values {

// Puts values in place of their references. A text that is one whole reference to a parameter or to an item's value
// keeps that one's type, so a list stays a list. Throws InvalidField.
json::Document fill_flow_params(const model::Flow& flow, const model::Step& step, const model::Resolve& resolve,
                                const model::Item& item = {});

}  // namespace jobflow::values
