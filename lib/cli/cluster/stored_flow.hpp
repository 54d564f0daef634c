// A flow in the cluster.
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

// One whose record is damaged has that as a problem, so that it hides no others.
FlowView view_any_flow(const json::Value& object);

std::runtime_error no_such_flow(const Cluster& cluster, std::string_view name);
// From the cluster's namespace. Throws if there is no such flow.
json::Document get_flow(Cluster& cluster, std::string_view name);

}  // namespace jobflow::cli
