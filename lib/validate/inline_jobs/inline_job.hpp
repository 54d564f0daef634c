// The job that a step holds in place of a template.
#pragma once

#include <optional>
#include <string_view>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// Returns nothing if the job cannot be of any kind. Whether a JobKind really describes it is not known here.
std::optional<model::JobKind> inline_job_kind(const json::Value& job);

// Whether the step's whole job is made from its `container`.
bool is_lone_container(const json::Value& step);
// The type, as known_fields() names it, of the spec of a step's job and so of its patch. Empty for other kinds of job.
std::string_view job_spec_type(const json::Value& step);

// Checks the job as it is with `patch` merged into its spec, and returns its kind. Neither may be json::too_deep().
// Pods are left to the API server, whose refusal blocks the step.
std::optional<model::JobKind> check_inline_job(const Field& job, const json::Value& patch);

}  // namespace jobflow::validate
