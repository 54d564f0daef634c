// Finds the fields of a JobFlow, CronJobFlow or JobTemplate that mean nothing, which are usually misspelt.
#pragma once

#include <vector>

#include "json/json.hpp"
#include "model/errors.hpp"

namespace jobflow::validate {

// Each error suggests a known name if one is near. Objects of other kinds give no errors. This looks inside jobs,
// patches and pods as far as known_fields.cpp describes them.
std::vector<model::FieldError> unknown_fields(const json::Value& object);
// Returns only the unknown fields that are near a known name. Any other may belong to a newer Kubernetes.
std::vector<model::FieldError> misspelt_fields(const json::Value& object);
bool is_misspelling(const model::FieldError& unknown_field);

}  // namespace jobflow::validate
