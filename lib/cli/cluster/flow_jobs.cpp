#include "cli/cluster/flow_jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "jobs/described/description.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

std::set<model::JobKind> expected_kinds(const StoredFlow& stored, std::string_view only_step) {
  std::set<model::JobKind> kinds;
  for (const model::Step& step : stored.flow.spec.steps) {
    if (!only_step.empty() && step.name != only_step) continue;
    if (step.job.empty() && !step.is_sub_flow()) kinds.insert(model::JobKind::Volcano);
    kinds.insert(step.runs_as_pod ? model::JobKind::Pod : step.job_kind);
  }
  if (!stored.stored.record) return kinds;
  for (const model::JobKind& kind : model::recorded_kinds(stored.stored.record->flow())) kinds.insert(kind);
  return kinds;
}

bool lacks_attempts(const StoredFlow& stored, std::string_view step, const std::vector<model::Job>& jobs) {
  if (!stored.stored.record) return false;
  const model::Record& record = *stored.stored.record;
  std::map<model::NodeId, model::Attempt> found;
  for (const model::Job& job : jobs) ++found[job.node];
  return std::ranges::any_of(record.nodes(), [&](const model::NodeRecord& node) {
    return !node.job.empty() && (step.empty() || node.group == model::node_id(step)) && found[node.id] < node.attempt;
  });
}

void add_jobs(Cluster& cluster, const model::Flow& flow, const model::JobKind& named, std::string_view step,
              FlowJobs& found) {
  const model::JobKind kind = described(cluster, named);
  const std::string owner = model::label_value(fmt::format("{}.{}", flow.meta.ns, flow.meta.name));
  // The pods of other jobs have the flow's label too.
  const std::string selector = fmt::format("{}={}{}", model::key::created_by_flow, owner,
                                           kind == model::JobKind::Pod ? "," + kind->pod_job_label : "");
  const kube::Resource resource = resource_of(kind);
  const std::size_t before = found.jobs.size();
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
    if (kind != model::JobKind::Pod && !cluster.serves_cached(resource)) return;
    if (error.code == http::not_found) throw;
    found.refusal = error;
  }
  if (!kind->is_built_in && !kind->description && found.jobs.size() > before)
    found.refusal = cluster.failure(cluster.get_cached(description_path(kind)));
}

}  // namespace

kube::Resource resource_of(const model::JobKind& kind) {
  return {kind->api_version, kind->plural};
}

std::string description_path(const model::JobKind& kind) {
  return job_kinds.object("", fmt::format("{}.{}", kind->plural, kind.group()));
}

model::JobKind described(Cluster& cluster, const model::JobKind& kind) {
  if (kind->is_built_in || kind->description) return kind;
  const kube::Response& reply = cluster.get_cached(description_path(kind));
  return reply.ok() ? jobs::read_job_kind(json::parse(reply.body)) : kind;
}

model::JobKind job_kind_in(Cluster& cluster, const model::Step& step) {
  if (!step.job.empty() || step.is_sub_flow()) return described(cluster, step.job_kind);
  return cluster.serves_cached(resource_of(model::JobKind::Volcano)) ? model::JobKind::Volcano : model::JobKind::Batch;
}

std::optional<FoundJob> find_step_job(Cluster& cluster, const model::Flow& flow, const model::Step& step,
                                      std::string_view name) {
  std::vector<model::JobKind> kinds = {job_kind_in(cluster, step)};
  if (!step.job.empty() && step.job_kind == model::JobKind::Batch)
    kinds.insert(step.runs_as_pod ? kinds.begin() : kinds.end(), model::JobKind::Pod);
  for (const model::JobKind& kind : kinds) {
    const kube::Response reply = cluster.send({.target = resource_of(kind).object(flow.meta.ns, name)});
    // Most likely the step never ran the other way, so a refusal of that kind counts for nothing.
    if (reply.code == http::not_found || (reply.code == http::forbidden && kind != kinds.front())) continue;
    if (!reply.ok()) throw cluster.failure(reply);
    json::Document object = json::parse(reply.body);
    if (const auto owner = jobs::owning_flow(object); owner && owner->uid == flow.meta.uid)
      return FoundJob{kind, std::move(object)};
  }
  return std::nullopt;
}

FlowJobs list_jobs(Cluster& cluster, const StoredFlow& stored, std::string_view step) {
  const std::set<model::JobKind> expected = expected_kinds(stored, step);
  FlowJobs found;
  for (const model::JobKind& kind : expected) add_jobs(cluster, stored.flow, kind, step, found);
  // An earlier spec may have made jobs of other kinds. Most likely it has not, so a refusal counts for nothing here.
  const std::optional<RequestError> refusal = found.refusal;
  for (const model::JobKind& kind : model::built_in_kinds()) {
    if (!expected.contains(kind) && lacks_attempts(stored, step, found.jobs))
      add_jobs(cluster, stored.flow, kind, step, found);
  }
  found.refusal = refusal;
  return found;
}

std::unique_ptr<model::JobTable> jobs_for_preview(Cluster& cluster, const StoredFlow& stored, const Console& console) {
  FlowJobs found = list_jobs(cluster, stored);
  if (!found.refusal) {
    auto table = std::make_unique<model::JobTable>();
    for (model::Job& job : found.jobs) table->add(std::move(job));
    return table;
  }
  console.warn(fmt::format("going by the flow's status alone, which may lag its jobs: {}", found.refusal->what()));
  return nullptr;
}

}  // namespace jobflow::cli
