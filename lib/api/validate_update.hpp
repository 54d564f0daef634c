// What an update may not do. It is refused only for what it changes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "api/flow.hpp"
#include "api/record.hpp"
#include "api/status.hpp"

namespace jobflow::api {

// What has started, and with which values. An edit that got past admission leaves the spec with others, and going back
// to these must stay possible.
struct Started {
  bool flow = false;
  std::optional<Pins> pins;                            // empty until the operator has followed a spec
  std::unordered_map<std::string, std::string> steps;  // the domain of each, by its name
};

// `record` and `volcano` come from the flow's stored status.
Started find_started(const Flow& flow, const std::optional<Record>& record, const VolcanoStatus& volcano);

// The errors of `flow` that `old` did not have, and its changes to what is immutable.
Errors validate_flow_update(const Flow& old, const Flow& flow, const Started& started);

// Those of `errors` that are not among `old_errors`, even if lists were reordered. For a flow, give its steps too.
Errors new_errors(const Errors& old_errors, const Errors& errors, std::span<const Step> old_steps = {},
                  std::span<const Step> steps = {});

}  // namespace jobflow::api
