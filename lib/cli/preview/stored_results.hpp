// Finds the StepResults that a plan would reuse.
#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/preview/namespace_config_maps.hpp"
#include "cli/preview/namespace_templates.hpp"
#include "cli/render/terminal/console.hpp"
#include "model/pipeline/artifacts.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

// What a cache key takes from outside the flow.
struct KeySources {
  const NamespaceTemplates& templates;
  NamespaceConfigMaps& config_maps;
  const model::ArtifactLocation* artifacts;  // null if it is not known
};

// The returned function refers to the arguments, which must outlive it. It gives up with a warning if results cannot be
// read, or after many lookups.
plan::FindResult result_finder(Cluster& cluster, const model::Flow& flow, const KeySources& sources,
                               const Console& console);

}  // namespace jobflow::cli
