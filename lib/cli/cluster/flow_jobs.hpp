// Lists a flow's jobs in the cluster, whatever their kinds.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cli/cluster/stored_flow.hpp"
#include "cli/render/terminal/console.hpp"
#include "model/job_table.hpp"

namespace jobflow::cli {

// The result points into `kind`, which must outlive it.
kube::Resource resource_of(const model::JobKind& kind);

// Returns the API path of the JobKind object that would describe this kind.
std::string description_path(const model::JobKind& kind);
// Returns the kind with its description, if it needs one and the user may read that.
model::JobKind described(Cluster& cluster, const model::JobKind& kind);
// The kind that a step's job is written as. What a JobTemplate becomes depends on the cluster.
model::JobKind job_kind_in(Cluster& cluster, const model::Step& step);

struct FoundJob {
  model::JobKind kind;
  json::Document object;
};
// Reads one of the step's jobs, which may be from before an edit of `runAs`. Throws RequestError, except for a 404.
std::optional<FoundJob> find_step_job(Cluster& cluster, const model::Flow& flow, const model::Step& step,
                                      std::string_view name);

struct FlowJobs {
  std::vector<model::Job> jobs;
  std::optional<RequestError> refusal;  // the user may not read some kind, so `jobs` may lack some, or their states
};

// Lists the jobs that the flow owns, or only those of `step` if that is given.
FlowJobs list_jobs(Cluster& cluster, const StoredFlow& stored, std::string_view step = {});
// Lists the jobs for plan::preview(), which can do without them. Warns and returns null unless the user may see them
// all.
std::unique_ptr<model::JobTable> jobs_for_preview(Cluster& cluster, const StoredFlow& stored, const Console& console);

}  // namespace jobflow::cli
