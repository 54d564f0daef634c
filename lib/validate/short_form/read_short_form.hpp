// Reads the fields of the short form as they are written. check_short_form() reports what is wrong with them.
#pragma once

#include "json/json.hpp"
#include "model/pipeline/short_form.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// Whether the spec or any step has a field of the short form.
bool uses_short_form(const json::Value& spec);

// These leave out what only search_references() can tell, such as which steps and parameters are referred to.
model::FlowShortForm read_flow_short_form(const json::Value& spec);
model::StepShortForm read_step_short_form(const Field& step);

}  // namespace jobflow::validate
