// Reads a JobKind object, which describes a kind of job that is not built in, and says what its steps can use.
#pragma once

#include <optional>

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::jobs {

// Validates nothing, since the CRD has checked the object's fields.
model::JobKind read_job_kind(const json::Value& object);

// Returns an error for the first field of the step or the flow that the step's kind cannot honour. The path of a flow's
// field starts with `spec`, and any other is relative to the step. `kind` must have a description.
std::optional<model::FieldError> unsupported_field(const model::Flow& flow, const model::Step& step,
                                                   const model::JobKind& kind);

// Returns the pod template that the description's `resultTemplate` points to, or null unless there is exactly one. Its
// pod runs the script and gives the outputs. `kind` must have a description.
const json::Value* result_template(const model::JobKind& kind, json::Value& spec);

// Returns the values at a dotted path, in which a `*` stands for every entry of a map or a list.
std::vector<json::Value*> find_all(json::Value& root, std::string_view path);

}  // namespace jobflow::jobs
