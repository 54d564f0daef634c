// The rules on updates of a flow. An update is refused only for what it changes, and not for errors that the flow had.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "model/flow.hpp"
#include "model/record/record.hpp"
#include "model/status.hpp"

namespace jobflow::validate {

// What has started, and with which of the settings that may not change afterwards. An edit that bypassed the webhook
// can leave other values in the spec, and going back to these must stay possible.
struct Started {
  bool flow = false;
  std::optional<model::AcceptedSettings> accepted;     // empty until the operator has followed a spec
  std::unordered_map<std::string, std::string> steps;  // the packDomain of each started step, by its name
};

// `record` and `volcano` come from the flow's stored status.
Started find_started(const model::Flow& flow, const std::optional<model::Record>& record,
                     const model::VolcanoStatus& volcano);

// The errors of `flow` that `old` did not have, and its changes to what is immutable.
model::Errors validate_flow_update(const model::Flow& old, const model::Flow& flow, const Started& started);

// Those of `errors` that are not among `old_errors`, even if lists were reordered. For a flow, give its steps too.
model::Errors new_errors(const model::Errors& old_errors, const model::Errors& errors,
                         std::span<const model::Step> old_steps = {}, std::span<const model::Step> steps = {});

}  // namespace jobflow::validate
