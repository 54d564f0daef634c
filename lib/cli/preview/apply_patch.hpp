// Builds what a client-side `kubectl apply` sends for a custom resource.
#pragma once

#include "json/json.hpp"

namespace jobflow::cli {

// Returns `manifest` with a copy of itself in kubectl's last-applied annotation, which is what kubectl sends for a new
// object.
json::Document with_last_applied(const json::Value& manifest);

// A JSON merge patch that sets all of `manifest`, and removes what the last apply to `live` set and this one does
// not. Fields that others set stay, unless they are inside a list that the manifest has.
json::Document apply_patch(const json::Value& manifest, const json::Value& live);

}  // namespace jobflow::cli
