#include "cli/cluster/stored_flow.hpp"

#include <fmt/core.h>

#include "jobs/jobs.hpp"
#include "store/load_flow.hpp"
#include "store/restore.hpp"
#include "validate/validate.hpp"

namespace jobflow::cli {

StoredFlow::StoredFlow(const json::Value& object)
    : flow(store::load_flow(object, {})),
      stored(store::read_status(object, flow)),
      awaited_restore(store::awaited_restore(object)) {}

FlowView StoredFlow::view() const {
  FlowView shown = view_flow(flow, stored);
  if (awaited_restore) shown.awaited_restore = awaited_restore->message;
  return shown;
}

FlowView view_any_flow(const json::Value& object) try {
  return StoredFlow(object).view();
} catch (const store::UnreadableRecord& error) {
  FlowView view = view_flow(store::load_flow(object, {}), {});
  view.problems.push_back(fmt::format("its record cannot be read: {}", error.what()));
  return view;
}

json::Document get_flow(Cluster& cluster, std::string_view name) {
  std::optional<json::Document> object = cluster.find(job_flows.object(cluster.ns(), name));
  if (!object) throw std::runtime_error(fmt::format(R"(jobflow "{}" not found in namespace "{}")", name, cluster.ns()));
  return std::move(*object);
}

kube::Resource resource_of(const model::JobKind& kind) {
  return {kind->api_version, kind->plural};
}

FlowJobs list_jobs(Cluster& cluster, const model::Flow& flow, std::string_view step) {
  const std::string owner = model::label_value(fmt::format("{}.{}", flow.meta.ns, flow.meta.name));
  const std::string selector = fmt::format("{}={}", model::key::created_by_flow, owner);
  FlowJobs found;
  for (const model::JobKind& kind : model::built_in_kinds()) {
    const kube::Resource resource = resource_of(kind);
    try {
      cluster.list(kube::with_query(resource.collection(flow.meta.ns), "labelSelector", selector),
                   [&](const json::Value& object) {
                     const auto controller = jobs::owning_flow(object);
                     if (!controller || controller->uid != flow.meta.uid) return;
                     model::Job job = jobs::read_job(kind, object, flow.meta.name);
                     if (step.empty() || job.step == step) found.jobs.push_back(std::move(job));
                   });
    } catch (const RequestError& error) {
      if (error.code != http::not_found && error.code != http::forbidden) throw;
      // Users are often not allowed to list a kind that their cluster does not even serve.
      if (!cluster.serves(resource)) continue;
      if (error.code == http::not_found) throw;
      found.refusal = error;
    }
  }
  return found;
}

std::unique_ptr<model::JobTable> jobs_for_preview(Cluster& cluster, const model::Flow& flow, const Console& console) {
  FlowJobs found = list_jobs(cluster, flow);
  if (!found.refusal) {
    auto table = std::make_unique<model::JobTable>();
    for (model::Job& job : found.jobs) table->add(std::move(job));
    return table;
  }
  console.warn(fmt::format("going by the flow's status alone, which may lag its jobs: {}", found.refusal->what()));
  return nullptr;
}

}  // namespace jobflow::cli
