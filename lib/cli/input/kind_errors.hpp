// Checks a JobKind as its CRD would, for `lint`, which has no cluster to ask.
#pragma once

#include "json/json.hpp"
#include "model/errors.hpp"

namespace jobflow::cli {

model::Errors kind_errors(const json::Value& object);

}  // namespace jobflow::cli
