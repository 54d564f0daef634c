// Asks the server what `kubectl apply` would store.
#pragma once

#include <optional>
#include <string>

#include "cli/cluster/cluster.hpp"
#include "cli/input/manifest.hpp"
#include "json/json.hpp"

namespace jobflow::cli {

// As kubectl apply's flags of the same names.
struct ApplyOptions {
  bool server_side = false;
  bool force_conflicts = false;
  std::string field_manager = "kubectl";
};

struct DryRun {
  std::optional<json::Document> before;  // empty for a new object
  std::optional<json::Document> after;   // with defaults, status and its next generation; empty if it is refused
  Problems refusals;
};

// Why the server has refused a write of this manifest, with the lines that are to blame.
Problems refusals_of(const kube::Response& response, const Manifest& manifest);

// Drops the server's warnings: those of the operator's webhook say less exactly what a plan says.
DryRun dry_run(Cluster& cluster, const Manifest& manifest, const std::string& ns, const ApplyOptions& options);

}  // namespace jobflow::cli
