#include "jobs/short_form.hpp"

#include <algorithm>
#include <unordered_map>

#include "jobs/containers.hpp"
#include "jobs/lost_fields.hpp"
#include "jobs/wiring/script.hpp"
#include "json/merge.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

constexpr std::string_view workspace_volume = "jobflow-workspace";
constexpr std::string_view outputs_variable = "JOBFLOW_OUTPUTS";
constexpr std::string_view default_message_path = "/dev/termination-log";

enum class Existing : bool { Keep, Replace };

// A variable that is replaced keeps its place, since later ones may refer to it.
void set_variables(json::Editor container, const model::TextMap& env, Existing existing) {
  if (env.empty()) return;
  std::unordered_map<std::string, rapidjson::SizeType> positions;
  json::Value& list = container.list("env");
  // Of variables that share a name, the last counts.
  for (rapidjson::SizeType index = 0; index < list.Size(); ++index)
    positions[std::string(json::text(at(list[index], "name")))] = index;
  for (const auto& [name, value] : env) {
    const auto found = positions.find(name);
    if (found == positions.end()) {
      container.append_object("env").set("name", name).set("value", value);
    } else if (existing == Existing::Replace) {
      json::Editor(list[found->second].SetObject(), container.allocator()).set("name", name).set("value", value);
    }
  }
}

void set_env(json::Editor pod, const model::TextMap& env, Existing existing) {
  for_each_container(pod, [&](json::Editor container) { set_variables(container, env, existing); });
}

void merge_pod(json::Editor pod_template, const json::Value& pod, std::string_view path) {
  if (pod.IsNull()) return;
  json::Document patch;
  json::Editor(patch).copy("spec", pod);
  merge_patch(pod_template.value(), patch, pod_template.allocator(), path);
}

void mount_workspace(json::Editor pod, const model::Workspace& workspace, const std::string& claim, Existing existing) {
  const std::string& path = workspace.mount_path;
  if (path.empty()) return;
  const auto is_ours = [](const json::Value& volume) { return json::text(at(volume, "name")) == workspace_volume; };
  if (std::ranges::none_of(json::items(at(pod.value(), "volumes")), is_ours)) {
    json::Editor source = pod.append_object("volumes").set("name", workspace_volume).object("persistentVolumeClaim");
    source.set("claimName", claim);
    if (workspace.read_only) source.set_flag("readOnly", true);
  }
  for_each_container(pod, [&](json::Editor container) {
    const auto mounts = json::items(container.list("volumeMounts"));
    const auto found =
        std::ranges::find(mounts, path, [](const json::Value& mount) { return json::text(at(mount, "mountPath")); });
    if (found != mounts.end() && existing == Existing::Keep) return;
    json::Editor mount = found == mounts.end() ? container.append_object("volumeMounts")
                                               : json::Editor(found->SetObject(), pod.allocator());
    mount.set("name", workspace_volume).set("mountPath", path);
    if (workspace.read_only) mount.set_flag("readOnly", true);
  });
}

}  // namespace

void apply_before_patch(json::Editor pod_template, const model::Flow& flow, const values::FilledStep& filled) {
  merge_pod(pod_template, filled.of_flow.pod, "the flow's pod");
  set_env(pod_template.object("spec"), filled.of_flow.env, Existing::Replace);
  mount_workspace(pod_template.object("spec"), flow.spec.short_form->workspace, filled.workspace_claim,
                  Existing::Replace);
  merge_pod(pod_template, filled.own.pod, "the step's pod");
  json::Editor pod = pod_template.object("spec");
  if (!filled.container.IsNull()) {
    if (pod.list("containers").Empty()) pod.append_object("containers").set("name", "main");
    json::merge(pod.list("containers")[0], filled.container, pod.allocator());
  }
  set_env(pod, filled.own.env, Existing::Replace);
}

void apply_after_patch(json::Editor pod_template, const model::Flow& flow, const model::Step& step,
                       const values::FilledStep& filled, bool gives_result) {
  if (gives_result && !step.short_form->script.empty()) add_script(pod_template, step.short_form->script, filled);
  json::Editor pod = pod_template.object("spec");
  set_env(pod, filled.own.env, Existing::Keep);
  set_env(pod, filled.of_flow.env, Existing::Keep);
  mount_workspace(pod, flow.spec.short_form->workspace, filled.workspace_claim, Existing::Keep);
  if (!gives_result || step.short_form->outputs.size() == step.short_form->output_files.size()) return;
  for_each_in(pod, "containers", [](json::Editor container) {
    const std::string_view path = json::text(at(container.value(), "terminationMessagePath"));
    set_variables(container, {{std::string(outputs_variable), std::string(path.empty() ? default_message_path : path)}},
                  Existing::Replace);
  });
}

void apply_metadata(json::Editor metadata, const model::Flow& flow, const model::Step& step) {
  for (const model::PodSettings* settings : {&flow.spec.short_form->settings, &step.short_form->settings}) {
    for (const auto& [key, value] : settings->labels) metadata.object("labels").set(key, value);
    for (const auto& [key, value] : settings->annotations) metadata.object("annotations").set(key, value);
  }
}

}  // namespace jobflow::jobs
