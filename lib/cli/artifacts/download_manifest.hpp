// The pod through which an artifact is downloaded.
#pragma once

#include "cli/artifacts/find_artifact.hpp"
#include "jobs/wiring/helper_containers.hpp"

namespace jobflow::cli {

// An image that is empty in `chosen` is that of the artifact's job, or else the usual one.
json::Document download_manifest(Cluster& cluster, const StoredFlow& stored, const FoundArtifact& artifact,
                                 const jobs::HelperImages& chosen);

}  // namespace jobflow::cli
