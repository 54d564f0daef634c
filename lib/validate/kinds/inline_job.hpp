// The job that a step holds in place of a template.
#pragma once

#include <optional>
#include <string_view>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// Empty if no JobKind could describe the job. Whether one does is not known here.
std::optional<model::JobKind> inline_job_kind(const json::Value& job);

// Whether the step is nothing but its `container`.
bool is_lone_container(const json::Value& step);
// The known type of the spec of a step's job, and so of its patch. Empty for a kind that is not supported.
std::string_view job_spec_type(const json::Value& step);

// Checks the job as it is with `patch` merged over its spec, and gives its kind. Neither may be too deep. Pods are
// left to the API server, whose refusal blocks the step.
std::optional<model::JobKind> check_inline_job(const Field& job, const json::Value& patch);

}  // namespace jobflow::validate
