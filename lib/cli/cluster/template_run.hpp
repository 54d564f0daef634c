// Builds the flow with which `run` runs a JobFlowTemplate.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/cluster/cluster.hpp"

namespace jobflow::cli {

// The label of such a flow that holds the template's name.
inline constexpr std::string_view flow_template_label = "flow.volcano.sh/flow-template";

// The name in an argument such as jobflowtemplate/etl. Empty for any other.
std::string_view flow_template_named_by(std::string_view argument);

// The flow gets the template's name and a copy of its spec. A user who may not create jobs may not write such a spec
// either, and gets a flow of one step that calls the template. Each assignment is name=value. Throws for a parameter
// that is unknown or missing.
json::Document flow_from_template(Cluster& cluster, std::string_view name, std::span<const std::string> assignments);

}  // namespace jobflow::cli
