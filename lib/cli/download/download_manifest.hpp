// Builds the manifest of the pod through which `cp` downloads an artifact.
#pragma once

#include "cli/download/find_artifact.hpp"
#include "jobs/wiring/helper_containers.hpp"

namespace jobflow::cli {

// Where `chosen` names no image, the pod takes that of the job which made the artifact, or else the default.
json::Document download_manifest(Cluster& cluster, const StoredFlow& stored, const FoundArtifact& artifact,
                                 const jobs::HelperImages& chosen);

}  // namespace jobflow::cli
