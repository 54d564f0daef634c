#pragma once

#include <vector>

#include "api/errors.hpp"
#include "json/json.hpp"

namespace jobflow::api {

// The fields of a JobFlow or JobTemplate that mean nothing, each with the nearest known name if one is near. Nothing
// for other kinds. It looks inside jobs, patches and pods as far as known_fields.cpp describes them.
std::vector<FieldError> unknown_fields(const json::Value& object);

}  // namespace jobflow::api
