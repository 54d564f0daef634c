#include "cli/download/download_manifest.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "cli/cluster/flow_jobs.hpp"
#include "cli/download/flow_store.hpp"
#include "jobs/wiring/store_pods.hpp"
#include "json/merge.hpp"
#include "store/artifact_store.hpp"

namespace jobflow::cli {
namespace {

using json::at;

std::string_view image_in(const json::Value& pod, std::string_view init_container) {
  for (const json::Value& container : json::items(at(pod, "initContainers"))) {
    if (json::text(at(container, "name")) == init_container) return json::text(at(container, "image"));
  }
  return {};
}

// Each kind of job has its pods' specs in another place.
const json::Value* pod_with_helper(const json::Value& part) {
  if (!image_in(part, jobs::helper_container::prepare).empty()) return &part;
  for (const auto& member : json::members(part)) {
    if (const json::Value* pod = pod_with_helper(member.value)) return pod;
  }
  for (const json::Value& item : json::items(part)) {
    if (const json::Value* pod = pod_with_helper(item)) return pod;
  }
  return nullptr;
}

// The spec of the pods that made the artifact or, if their job is gone, as much of it as the flow says.
json::Document makers_pod(Cluster& cluster, const model::Flow& flow, const FoundArtifact& artifact) {
  const model::Step& step = flow.spec.steps[artifact.step];
  try {
    const auto job = artifact.job.empty() ? std::nullopt : find_step_job(cluster, flow, step, artifact.job);
    if (const json::Value* spec = job ? pod_with_helper(at(job->object, "spec")) : nullptr) return json::clone(*spec);
  } catch (const RequestError& error) {
    if (error.code != http::forbidden) throw;
  }
  json::Document pod = json::parse("{}");
  for (const std::string& settings : {flow.spec.short_form->settings.pod, step.short_form->settings.pod}) {
    if (!settings.empty()) json::merge(pod, json::parse(settings), pod.GetAllocator());
  }
  return pod;
}

jobs::HelperImages images_for(const jobs::HelperImages& chosen, const json::Value& maker) {
  const auto pick = [&](const std::string& given, std::string_view container, const std::string& usual) {
    const std::string of_job(image_in(maker, container));
    return !given.empty() ? given : of_job.empty() ? usual : of_job;
  };
  const jobs::HelperImages usual;
  return {pick(chosen.helper, jobs::helper_container::prepare, usual.helper),
          pick(chosen.rclone, jobs::helper_container::fetch, usual.rclone)};
}

// A place on a claim says all that is needed, so such an artifact can be read after its store is deleted.
model::ArtifactLocation location_of(Cluster& cluster, const StoredFlow& stored, const model::Folder& folder) {
  const auto is_on_claim = [](const model::Folder::Part& part) { return model::FolderUrl(part.place).is_on_claim(); };
  if (!std::ranges::all_of(folder.parts, is_on_claim)) return artifact_location(cluster, stored.flow, stored.stored);

  const std::string claim = model::FolderUrl(folder.parts.front().place).volume;
  model::ArtifactLocation location{.root = "pvc://" + claim, .one_node = true};
  const kube::Response reply = cluster.send({.target = kube::claims.object(cluster.ns(), claim)});
  if (reply.not_found())
    throw std::runtime_error(fmt::format("the artifact is lost, since its claim {} is gone", claim));
  if (reply.ok()) store::add_claim(location, json::parse(reply.body));
  return location;
}

}  // namespace

json::Document download_manifest(Cluster& cluster, const StoredFlow& stored, const FoundArtifact& artifact,
                                 const jobs::HelperImages& chosen) {
  const model::Flow& flow = stored.flow;
  const json::Document maker = makers_pod(cluster, flow, artifact);
  json::Document pod =
      json::parse(jobs::render_download_pod(images_for(chosen, maker), location_of(cluster, stored, artifact.folder),
                                            flow.spec.steps[artifact.step].name, artifact.folder));

  // With a name that is known beforehand, the pod can be deleted even if the answer to its creation is lost.
  const std::string name =
      fmt::format("{}{}", json::text(at(pod, "metadata", "generateName")), random_token().substr(0, 10));
  json::Editor metadata = json::Editor(pod).object("metadata").set("name", name);
  metadata.erase("generateName");
  metadata.append_object("ownerReferences")
      .set("apiVersion", model::flow_group_version)
      .set("kind", "JobFlow")
      .set("name", flow.meta.name)
      .set("uid", flow.meta.uid);
  // It needs what let the step pull the images, run beside the claim, and use a bucket that has no keys.
  for (const std::string_view field : {"imagePullSecrets", "tolerations", "serviceAccountName"}) {
    if (const json::Value& value = at(maker, field); !value.IsNull())
      json::Editor(pod).object("spec").copy(field, value);
  }
  return pod;
}

}  // namespace jobflow::cli
