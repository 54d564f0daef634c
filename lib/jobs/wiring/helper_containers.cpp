#include "jobs/wiring/helper_containers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "jobs/containers.hpp"
#include "jobs/keys.hpp"
#include "model/names.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// The user of the helper's image. rclone's image has none.
constexpr std::int64_t helper_user = 65532;

// The kubelet expands $(NAME) in a command, and turns $$ into $.
std::string kept_from_kubelet(std::string_view word) {
  std::string escaped;
  for (const char letter : word) escaped.append(letter == '$' ? 2 : 1, letter);
  return escaped;
}

const json::Value& first_container(const json::Value& pod) {
  const auto containers = json::items(at(pod, "containers"));
  return containers.empty() ? at(pod, "containers") : containers.front();
}

void restrict(json::Editor context, const json::Value& pod, bool image_has_user) {
  std::optional<std::int64_t> user = json::integer(at(first_container(pod), "securityContext", "runAsUser"));
  if (!user) user = json::integer(at(pod, "securityContext", "runAsUser"));
  if (user || !image_has_user) context.set("runAsUser", user.value_or(helper_user));
  context.set_flag("runAsNonRoot", user != 0)
      .set_flag("allowPrivilegeEscalation", false)
      .set_flag("readOnlyRootFilesystem", true);
  context.object("capabilities").append("drop", "ALL");
  context.object("seccompProfile").set("type", "RuntimeDefault");
}

// A quota may demand requests and limits of every container, and a pod's QoS class depends on them all. So the helper
// names those that the step's own container names.
void size_like_step(json::Editor container, const json::Value& pod, bool runs_rclone) {
  const json::Value& own = at(first_container(pod), "resources");
  for (const auto& [resource, amount] :
       {std::pair("cpu", runs_rclone ? "500m" : "100m"), std::pair("memory", runs_rclone ? "512Mi" : "32Mi")}) {
    const bool has_limit = !at(own, "limits", resource).IsNull();
    if (has_limit) container.object("resources").object("limits").set(resource, amount);
    if (!has_limit && !at(own, "requests", resource).IsNull())
      container.object("resources").object("requests").set(resource, amount);
  }
}

// The step's own mounts of the volume stay read-only, and new ones can write.
void move_read_only_to_mounts(json::Editor pod, json::Editor volume) {
  volume.object("persistentVolumeClaim").erase("readOnly");
  for_each_container(pod, [&](json::Editor container) {
    for_each_in(container, "volumeMounts", [&](json::Editor mount) {
      if (at(mount.value(), "name") == at(volume.value(), "name")) mount.set_flag("readOnly", true);
    });
  });
}

}  // namespace

std::string shared_path(std::string_view folder) {
  return fmt::format("/jobflow/{}", folder);
}

void run_helper(json::Editor container, std::string_view program, const helper::Instructions& instructions) {
  json::Value own;
  own.Swap(container.list("command"));
  container.erase("command").append("command", program);
  for (const std::string& word : helper::to_arguments(instructions))
    container.append("command", kept_from_kubelet(word));
  for (json::Value& word : json::items(own)) container.list("command").PushBack(word, container.allocator());
}

json::Value make_helper_container(json::Editor pod, std::string_view name, std::string_view image) {
  json::Value value;
  json::Editor container(value, pod.allocator());
  const bool runs_rclone = name != helper_container::prepare;
  container.set("name", name).set("image", image).set("imagePullPolicy", "IfNotPresent");
  restrict(container.object("securityContext"), pod.value(), !runs_rclone);
  size_like_step(container, pod.value(), runs_rclone);
  add_mount(container, shared_volume, "/jobflow", "", false);
  return value;
}

void add_bucket_access(json::Editor container, const model::ArtifactLocation& location) {
  if (!location.secret_name.empty())
    container.append_object("envFrom").object("secretRef").set("name", location.secret_name);
}

void add_mount(json::Editor container, std::string_view volume, std::string_view path, std::string_view sub_path,
               bool read_only) {
  json::Editor mount = container.append_object("volumeMounts").set("name", volume).set("mountPath", path);
  if (!sub_path.empty()) mount.set("subPath", sub_path);
  if (read_only) mount.set_flag("readOnly", true);
}

// A pod that has one claim as two volumes never starts, so one that the step has already is used.
std::string add_claim_volume(json::Editor pod, std::string_view claim, bool only_reads) {
  for (json::Value& volume : json::items(pod.list("volumes"))) {
    const json::Value& source = at(volume, "persistentVolumeClaim");
    if (json::text(at(source, "claimName")) != claim) continue;
    if (!only_reads && json::is_true(at(source, "readOnly"))) move_read_only_to_mounts(pod, {volume, pod.allocator()});
    return std::string(json::text(at(volume, "name")));
  }
  std::string name = "jobflow-" + digest(claim, 6);
  pod.append_object("volumes").set("name", name).object("persistentVolumeClaim").set("claimName", claim);
  return name;
}

void add_file_system_group(json::Editor pod) {
  json::Editor context = pod.object("securityContext");
  if (!at(context.value(), "fsGroup").IsNull()) return;
  context.set("fsGroup", helper_user);
  if (at(context.value(), "fsGroupChangePolicy").IsNull()) context.set("fsGroupChangePolicy", "OnRootMismatch");
}

void keep_with_claim(json::Editor pod_template, std::string_view claim) {
  const std::string value = model::label_value(claim);
  pod_template.object("metadata").object("labels").set(key::artifact_claim, value);
  pod_template.object("spec")
      .object("affinity")
      .object("podAffinity")
      .append_object("requiredDuringSchedulingIgnoredDuringExecution")
      .set("topologyKey", "kubernetes.io/hostname")
      .object("labelSelector")
      .object("matchLabels")
      .set(key::artifact_claim, value);
}

}  // namespace jobflow::jobs
