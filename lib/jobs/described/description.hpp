// Reads a JobKind object, and says what a step of such a kind can use.
#pragma once

#include <optional>

#include "json/json.hpp"
#include "model/flow.hpp"

namespace jobflow::jobs {

// The CRD has checked its fields.
model::JobKind read_job_kind(const json::Value& object);

// The first field of the step or the flow that the step's kind cannot honour. Its path is from the step, or starts with
// `spec`. `kind` must have a description.
std::optional<model::FieldError> unsupported_field(const model::Flow& flow, const model::Step& step,
                                                   const model::JobKind& kind);

// The pod template whose pod ends with the job, or null. Every template of a built-in kind gives results.
const json::Value* result_template(const model::JobKind& kind, json::Value& spec);

// What the path leads to. A `*` in it stands for every entry of a map or a list.
std::vector<json::Value*> find_all(json::Value& root, std::string_view path);

}  // namespace jobflow::jobs
