#include "jobs/wiring/store_pods.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "jobs/keys.hpp"
#include "jobs/wiring/step_files.hpp"
#include "json/merge.hpp"
#include "model/names.hpp"

namespace jobflow::jobs {
namespace {

constexpr std::string_view download_path = "/artifact";
// The one that add_file_system_group() gives.
constexpr int steps_group = 65532;
constexpr std::int64_t longest_sweep_seconds = 1800;
constexpr std::int64_t kept_sweep_seconds = 2 * std::int64_t{3600};
constexpr std::int64_t longest_download_seconds = 6 * std::int64_t{3600};

void write_store_owner(json::Editor metadata, const StoreOwner& owner) {
  metadata.append_object("ownerReferences")
      .set("apiVersion", model::flow_group_version)
      .set("kind", owner.kind)
      .set("name", owner.name)
      .set("uid", owner.uid);
}

void begin_pod(json::Editor pod) {
  pod.set("restartPolicy", "Never");
  pod.object("nodeSelector").set("kubernetes.io/os", "linux");
}

// The claim may be tied to a node that only the steps tolerate, such as one with GPUs.
void follow_claim_to_any_node(json::Editor pod) {
  pod.append_object("tolerations").set("operator", "Exists");
}

// A quota may refuse a pod without limits. The helper's other containers take after this one.
void set_limits(json::Editor container) {
  container.object("resources").object("limits").set("cpu", "500m").set("memory", "256Mi");
}

void add_claim_sweeper(json::Editor pod_template, const SweepOrder& order) {
  const model::FolderUrl root(order.location.root);
  json::Editor pod = pod_template.object("spec");
  if (order.as_root) pod.object("securityContext").set("runAsUser", 0);
  // It joins the group that the steps got. As its fsGroup, that would be given to every file of the claim.
  pod.object("securityContext").list("supplementalGroups").PushBack(steps_group, pod.allocator());
  follow_claim_to_any_node(pod);
  helper::Instructions sweep{.verb = helper::Verb::Sweep};
  for (const std::string& folder : order.folders) sweep.folders.push_back("/store/" + folder);

  json::Value value = make_helper_container(pod, helper_container::prepare, order.images.helper);
  json::Editor container(value, pod.allocator());
  set_limits(container);
  run_helper(container, helper_in_image, sweep);
  if (order.as_root) container.object("securityContext").object("capabilities").append("add", "DAC_OVERRIDE");
  // It cannot even see what lies outside the store's own folder.
  add_mount(container, add_claim_volume(pod, root.volume, false), "/store", root.path, false);
  pod.list("containers").PushBack(value, pod.allocator());
  if (order.location.one_node) keep_with_claim(pod_template, root.volume);
}

void add_bucket_sweeper(json::Editor pod, const SweepOrder& order) {
  helper::Instructions sweep{.verb = helper::Verb::Sweep, .endpoint = order.location.endpoint};
  for (const std::string& folder : order.folders) sweep.folders.push_back(order.location.root + "/" + folder);
  json::Value sweeper = make_helper_container(pod, helper_container::upload, order.images.rclone);
  set_limits({sweeper, pod.allocator()});
  run_helper({sweeper, pod.allocator()}, installed_helper, sweep);
  add_bucket_access({sweeper, pod.allocator()}, order.location);
  pod.list("containers").PushBack(sweeper, pod.allocator());

  json::Value installer = make_helper_container(pod, helper_container::prepare, order.images.helper);
  run_helper({installer, pod.allocator()}, helper_in_image,
             {.verb = helper::Verb::Prepare, .install_path = std::string(installed_helper)});
  pod.list("initContainers").PushBack(installer, pod.allocator());
}

}  // namespace

StoreOwner owner_of_own_claim(const model::Flow& flow) {
  const std::string& root = flow.spec.short_form->caller.root;
  return {"JobFlow", root.empty() ? flow.meta.name : root, flow.root_uid()};
}

std::string render_artifact_claim(std::string_view name, std::string_view spec, const StoreOwner& flow) {
  json::Document claim;
  json::Editor root(claim);
  root.set("apiVersion", "v1").set("kind", "PersistentVolumeClaim");
  write_store_owner(root.object("metadata").set("name", name), flow);
  root.object("spec")
      .append("accessModes", "ReadWriteOnce")
      .object("resources")
      .object("requests")
      .set("storage", "10Gi");
  if (!spec.empty()) json::merge(root.object("spec").value(), json::parse(spec), root.allocator());
  return json::dump(claim);
}

std::string sweep_job_name(const model::ArtifactLocation& location) {
  return "jobflow-sweep-" + digest(location.root, 12);
}

std::string render_sweep_job(const SweepOrder& order) {
  json::Document job;
  json::Editor root(job);
  root.set("apiVersion", "batch/v1").set("kind", "Job");
  json::Editor metadata = root.object("metadata").set("name", sweep_job_name(order.location));
  metadata.object("annotations").set(key::swept_folders, fmt::to_string(fmt::join(order.folders, "\n")));
  write_store_owner(metadata, order.owner);

  json::Editor spec = root.object("spec").set("backoffLimit", 0).set("activeDeadlineSeconds", longest_sweep_seconds);
  spec.set("ttlSecondsAfterFinished", kept_sweep_seconds);
  json::Editor pod = spec.object("template").object("spec");
  begin_pod(pod);
  pod.append_object("volumes").set("name", shared_volume).object("emptyDir");
  if (model::FolderUrl(order.location.root).is_on_claim()) {
    add_claim_sweeper(spec.object("template"), order);
  } else {
    add_bucket_sweeper(pod, order);
  }
  return json::dump(job);
}

std::vector<std::string> folders_of_sweep_job(const json::Value& job) {
  std::vector<std::string> folders;
  for (std::string_view list = json::text(json::at(job, "metadata", "annotations", key::swept_folders)); !list.empty();)
    list.remove_prefix(std::min(folders.emplace_back(list.substr(0, list.find('\n'))).size() + 1, list.size()));
  return folders;
}

std::string render_download_pod(const HelperImages& images, const model::ArtifactLocation& location,
                                std::string_view step, const model::Folder& folder) {
  json::Document object;
  json::Editor root(object);
  root.set("apiVersion", "v1").set("kind", "Pod").object("metadata").set("generateName", "jobflow-cp-");
  json::Editor pod = root.object("spec").set("activeDeadlineSeconds", longest_download_seconds);
  begin_pod(pod);
  const auto on_claim = [](const model::Folder::Part& part) { return model::FolderUrl(part.place).is_on_claim(); };
  if (std::ranges::any_of(folder.parts, on_claim)) follow_claim_to_any_node(pod);
  json::Value value = make_helper_container(pod, helper_container::prepare, images.helper);
  json::Editor container(value, pod.allocator());
  container.set("name", "main").erase("volumeMounts");
  set_limits(container);
  run_helper(container, helper_in_image, {.verb = helper::Verb::Wait});
  pod.list("containers").PushBack(value, pod.allocator());
  add_step_files(root, {images, location, {{std::string(download_path), {std::string(step), folder}}}});
  return json::dump(object);
}

std::vector<std::string> download_command() {
  std::vector<std::string> words =
      helper::to_arguments({.verb = helper::Verb::Pack, .folders = {std::string(download_path)}});
  words.emplace(words.begin(), helper_in_image);
  return words;
}

}  // namespace jobflow::jobs
