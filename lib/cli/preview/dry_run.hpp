// Asks the server what `kubectl apply` would store.
#pragma once

#include <optional>
#include <string>

#include "cli/cluster/cluster.hpp"
#include "cli/input/manifest.hpp"
#include "json/json.hpp"

namespace jobflow::cli {

// These mean the same as the flags of `kubectl apply` with these names.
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

// Ignores the server's warnings, since the plan says more exactly what the operator's webhook would warn of.
DryRun dry_run(Cluster& cluster, const Manifest& manifest, const std::string& ns, const ApplyOptions& options);

}  // namespace jobflow::cli
