// Finds where a flow keeps its artifacts, by the same rules as the operator.
#pragma once

#include <map>

#include "cli/cluster/cluster.hpp"
#include "model/flow.hpp"
#include "model/pipeline/artifacts.hpp"
#include "store/read_status.hpp"

namespace jobflow::cli {

// ArtifactStore objects, by name.
using ArtifactStores = std::map<std::string, json::Document, std::less<>>;

// `applied` holds stores that are about to be applied, which count in place of the cluster's. Throws RequestError, with
// the code 404 if the flow's store or that store's claim does not exist.
model::ArtifactLocation artifact_location(Cluster& cluster, const model::Flow& flow, const model::StoredStatus& stored,
                                          const ArtifactStores& applied = {});

}  // namespace jobflow::cli
