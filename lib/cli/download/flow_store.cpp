#include "cli/download/flow_store.hpp"

#include <fmt/core.h>

#include "store/artifact_store.hpp"

namespace jobflow::cli {
namespace {

std::optional<store::ArtifactStore> find_store(Cluster& cluster, const std::string& ns, const std::string& name,
                                               const ArtifactStores& applied) {
  if (const auto found = applied.find(name); found != applied.end()) return store::read_artifact_store(found->second);
  const kube::Response reply = cluster.send({.target = artifact_stores.object(ns, name)});
  // A cluster that lacks the CRD has no store either.
  if (reply.code == http::not_found) return std::nullopt;
  if (!reply.ok()) throw cluster.failure(reply);
  return store::read_artifact_store(json::parse(reply.body));
}

}  // namespace

model::ArtifactLocation artifact_location(Cluster& cluster, const model::Flow& flow, const model::StoredStatus& stored,
                                          const ArtifactStores& applied) {
  const model::FlowShortForm& form = *flow.spec.short_form;
  // A flow keeps the store that it began with. The record has an empty name for a claim of its own.
  const std::string* chosen =
      stored.record ? stored.record->flow().extension(model::extension::artifact_store) : nullptr;
  if (chosen != nullptr ? chosen->empty() : !form.artifact_claim.empty()) return store::own_claim_of(flow);

  const std::string& named = chosen != nullptr ? *chosen : form.artifact_store;
  std::optional<store::ArtifactStore> found =
      find_store(cluster, flow.meta.ns, named.empty() ? "default" : named, applied);
  if (!found && named.empty()) return store::own_claim_of(flow);
  if (!found)
    throw RequestError(http::not_found,
                       fmt::format("there is no ArtifactStore {} in namespace {}", named, flow.meta.ns));
  if (!found->claim_name.empty())
    store::add_claim(found->location, cluster.get(kube::claims.object(flow.meta.ns, found->claim_name)));
  return found->location;
}

}  // namespace jobflow::cli
