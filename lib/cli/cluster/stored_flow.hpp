// Fetches a flow from the cluster, and decodes its spec and status.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/cluster/cluster.hpp"

#include "cli/view/flow_view.hpp"
#include "json/json.hpp"
#include "model/flow.hpp"

#include "store/read_status.hpp"

namespace jobflow::cli {

struct StoredFlow {
  explicit StoredFlow(const json::Value& object);

  FlowView view() const;

  model::Flow flow;
  model::StoredStatus stored;
  std::optional<model::Note> awaited_restore;
};

// Unlike StoredFlow, this does not throw for a damaged record but lists it as a problem, so that one such flow does not
// keep others from being shown.
FlowView view_any_flow(const json::Value& object);

std::runtime_error no_such_flow(const Cluster& cluster, std::string_view name);
// Looks in the cluster's namespace, and throws if there is no such flow.
json::Document get_flow(Cluster& cluster, std::string_view name);

}  // namespace jobflow::cli
