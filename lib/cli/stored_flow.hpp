// A flow in the cluster, and its jobs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/flow.hpp"
#include "api/job.hpp"
#include "api/status_codec.hpp"
#include "cli/cluster.hpp"
#include "cli/console.hpp"
#include "cli/flow_view.hpp"
#include "json/json.hpp"

namespace jobflow::cli {

struct StoredFlow {
  explicit StoredFlow(const json::Value& object);

  FlowView view() const { return view_flow(flow, stored); }

  api::Flow flow;
  api::StoredStatus stored;
};

// From the cluster's namespace. Throws if there is no such flow.
json::Document get_flow(Cluster& cluster, std::string_view name);

struct FlowJobs {
  std::vector<api::Job> jobs;
  std::optional<RequestError> refusal;  // the user may not list some kind, so `jobs` may lack some
};

// Those that the flow owns, or only those of one step.
FlowJobs list_jobs(Cluster& cluster, const api::Flow& flow, std::string_view step = {});
// For forecast(), which can do without them: empty, after a warning, unless the user may see them all.
std::optional<std::vector<api::Job>> jobs_for_forecast(Cluster& cluster, const api::Flow& flow, const Console& console);

}  // namespace jobflow::cli
