// A flow in the cluster, and its jobs.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/cluster/cluster.hpp"
#include "cli/render/terminal/console.hpp"
#include "cli/view/flow_view.hpp"
#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/job.hpp"
#include "model/job_table.hpp"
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

// From the cluster's namespace. Throws if there is no such flow.
json::Document get_flow(Cluster& cluster, std::string_view name);

kube::Resource resource_of(const model::JobKind& kind);

struct FlowJobs {
  std::vector<model::Job> jobs;
  std::optional<RequestError> refusal;  // the user may not list some kind, so `jobs` may lack some
};

// Those that the flow owns, or only those of one step.
FlowJobs list_jobs(Cluster& cluster, const model::Flow& flow, std::string_view step = {});
// For plan::preview(), which can do without them: null, after a warning, unless the user may see them all.
std::unique_ptr<model::JobTable> jobs_for_preview(Cluster& cluster, const model::Flow& flow, const Console& console);

}  // namespace jobflow::cli
