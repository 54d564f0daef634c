// Checks a step's `flow`, and a JobFlowTemplate.
#pragma once

#include "validate/field.hpp"
#include "validate/validate.hpp"

namespace jobflow::validate {

// Reads the step's `flow` into `step`, whose job is then a child flow. An inline spec is checked as a flow of its own.
void read_sub_flow(const Field& step_field, bool strict, model::Step& step);

// Checks the spec of a template or of an inline sub-flow, with a stand-in for each parameter that has no value yet.
// `given` has the values that a caller passes, or is null. The errors' paths start with the field's.
void check_called_spec(const Field& spec, const json::Value& given, const ValidationOptions& options,
                       std::size_t depth);

}  // namespace jobflow::validate
