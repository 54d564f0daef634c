// What an update may not do. It is refused only for what it changes.
#pragma once

#include <string>
#include <unordered_set>

#include "api/flow.hpp"
#include "api/record.hpp"
#include "api/status.hpp"

namespace jobflow::api {

// What has had a job, which fixes its topologyConstraint.
struct Started {
  bool flow = false;
  std::unordered_set<std::string> steps;
};

// `record` and `volcano` come from the flow's stored status.
Started find_started(const Flow& flow, const std::optional<Record>& record, const VolcanoStatus& volcano);

// The errors of `flow` that `old` did not have, and its changes to what is immutable.
Errors validate_flow_update(const Flow& old, const Flow& flow, const Started& started);

// The errors of a JobTemplate that its old version did not have.
Errors validate_template_update(const Errors& old_errors, const Errors& errors);

}  // namespace jobflow::api
