// Checks an ArtifactStore with no cluster. In a cluster, its CRD makes the same checks.
#pragma once

#include "json/json.hpp"
#include "model/errors.hpp"

namespace jobflow::cli {

model::Errors store_errors(const json::Value& object);

}  // namespace jobflow::cli
