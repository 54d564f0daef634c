#include "jobs/wiring/step_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "helper/transfer/tree.hpp"
#include "jobs/built_in/kind.hpp"
#include "jobs/containers.hpp"
#include "jobs/pod_status/outputs.hpp"

namespace jobflow::jobs {
namespace {

using helper::Instructions;
using helper::Verb;
using json::at;
using Restart = Writers::Restart;

constexpr std::string_view signals = "signals";
// A webhook may add containers to the pod, as Istio's does, and each takes a share of the room for messages.
constexpr std::size_t injected_containers = 4;

// Decides, folder by folder, what the helper's containers do and what the step's own containers mount.
class PodWiring {
 public:
  PodWiring(json::Editor pod, const StepFiles& files) : pod_(pod), files_(files) {
    for (Instructions* each : {&prepare_, &fetch_, &run_, &upload_}) each->sole_pod = files.writers.sole_pod;
    for (Instructions* each : {&fetch_, &run_, &upload_}) each->signal_folder = shared_path(signals);
    fetch_.endpoint = upload_.endpoint = files.location.endpoint;
    Restart restart = files.writers.restart;
    if (restart == Restart::AsTemplateSays)
      restart = json::text(at(pod.value(), "restartPolicy")) == "Never" ? Restart::Never : Restart::InPlace;
    upload_.restarts = restart == Restart::InPlace;
    upload_.may_restart = restart == Restart::Unknown;
    for (const auto& [name, path] : files.output_files) run_.outputs.push_back({name, path});
  }

  void add_input(const std::string& path, const Input& input) {
    const std::string own_folder = fmt::format("in/{}", folders_++);
    const auto on_claim = [](const model::Folder::Part& part) { return model::FolderUrl(part.place).is_on_claim(); };
    // It holds what is downloaded, or the points at which the items' folders are mounted.
    if (input.folder.is_gathered() || !on_claim(input.folder.parts.front())) {
      prepare_.folders.push_back(shared_path(input.folder.is_gathered() ? own_folder : "in"));
      mounts_.push_back({std::string(shared_volume), path, own_folder, true});
    }
    for (const model::Folder::Part& part : input.folder.parts) {
      const std::string below = part.subfolder.empty() ? "" : "/" + part.subfolder;
      const std::string source = below.empty() ? input.source : fmt::format("{}[{}]", input.source, part.subfolder);
      if (!on_claim(part)) {
        fetch_.inputs.push_back({source, part.place, shared_path(own_folder + below)});
        continue;
      }
      if (!below.empty()) prepare_.folders.push_back(shared_path(own_folder + below));
      prepare_.inputs.push_back({source, part.place, mount_from_claim(part.place, path + below, true)});
    }
  }

  void add_artifact(const std::string& path, const std::string& place) {
    run_.artifacts.push_back({.folder = path});
    if (model::FolderUrl(place).is_on_claim()) {
      prepare_.signal_folder = shared_path(signals);
      prepare_.artifacts.push_back({"", place, mount_from_claim(place, path, false)});
      return;
    }
    if (files_.writers.may_be_cut_short) {
      throw CannotConvert(
          "its job can succeed while some of its pods still upload, so its artifacts need a store on a claim");
    }
    const std::string own_folder = fmt::format("out/{}", folders_++);
    prepare_.folders.push_back(shared_path(own_folder));
    mounts_.push_back({std::string(shared_volume), path, own_folder, false, true});
    fetch_.artifacts.push_back({.place = place});
    upload_.artifacts.push_back({"", place, shared_path(own_folder)});
  }

  void apply() && {
    bool is_first = true;
    for_each_in(pod_, "containers", [&](json::Editor container) {
      mount_folders(container, std::exchange(is_first, false) ? Runs::Command : Runs::BesideCommand);
    });
    for_each_in(pod_, "initContainers", [&](json::Editor container) {
      const bool is_sidecar = json::text(at(container.value(), "restartPolicy")) == "Always";
      mount_folders(container, is_sidecar ? Runs::BesideCommand : Runs::BeforeCommand);
    });
    const bool wraps = wraps_command();
    const bool fetches = !fetch_.inputs.empty() || !fetch_.artifacts.empty();
    if (wraps || fetches) {
      prepare_.install_path = installed_helper;
      prepare_.folders.push_back(shared_path(signals));
    }
    pod_.append_object("volumes").set("name", shared_volume).object("emptyDir");
    if (!prepare_.artifacts.empty()) add_file_system_group(pod_);
    if (fetches) put_first(rclone_container(helper_container::fetch, fetch_));
    put_first(prepare_container());
    if (!upload_.artifacts.empty())
      pod_.list("containers").PushBack(rclone_container(helper_container::upload, upload_), pod_.allocator());
    if (wraps) wrap_command();
  }

  bool uses_claim(const std::string& claim) const { return volumes_.contains(claim); }

 private:
  struct Mount {
    std::string volume;
    std::string path;
    std::string sub_path;
    bool read_only;
    bool is_uploaded = false;
  };

  enum class Runs : std::uint8_t { BeforeCommand, Command, BesideCommand };

  bool empties_on_restart() const { return files_.writers.sole_pod && (upload_.restarts || upload_.may_restart); }

  // A container may not write what could be lost. The upload starts when the command ends, and a restart of the command
  // empties the folder without running the init containers again.
  void mount_folders(json::Editor container, Runs runs) const {
    for (const Mount& mount : mounts_) {
      const bool could_be_lost =
          runs == Runs::BesideCommand ? mount.is_uploaded : runs == Runs::BeforeCommand && empties_on_restart();
      add_mount(container, mount.volume, mount.path, mount.sub_path, mount.read_only || could_be_lost);
    }
  }

  // Returns the artifact's folder as the first init container has it.
  std::string mount_from_claim(const std::string& url, const std::string& path, bool read_only) {
    const model::FolderUrl place(url);
    std::string& volume = volumes_[place.volume];
    if (volume.empty() || !read_only) volume = add_claim_volume(pod_, place.volume, read_only);
    mounts_.push_back({volume, path, fmt::format("{}/{}", place.path, helper::files_name), read_only});
    return fmt::format("/claims/{}/{}", place.volume, place.path);
  }

  // Artifacts on a claim can do without, so that such a step may run its image's own entry point.
  bool wraps_command() const {
    const auto containers = json::items(at(pod_.value(), "containers"));
    if (!containers.empty() && !json::items(at(containers.front(), "command")).empty())
      return !run_.outputs.empty() || !run_.artifacts.empty();
    const auto refuse = [](std::string_view feature) {
      throw CannotConvert(fmt::format("a step {} must name its container's command, or have a script", feature));
    };
    if (!run_.outputs.empty()) refuse("with outputFiles");
    if (!upload_.artifacts.empty()) refuse("that writes artifacts to a bucket");
    if (!run_.artifacts.empty() && empties_on_restart())
      refuse("with artifacts, and a restartPolicy other than Never,");
    return false;
  }

  void wrap_command() {
    json::Editor container(pod_.list("containers")[0], pod_.allocator());
    if (const auto path = json::text(at(container.value(), "terminationMessagePath")); !path.empty())
      run_.message_path = path;
    if (!run_.outputs.empty()) run_.message_limit = std::to_string(message_limit(pod_.value(), injected_containers));
    run_helper(container, installed_helper, run_);
    add_mount(container, shared_volume, shared_path("bin"), "bin", true);
    if (!run_.artifacts.empty()) add_mount(container, shared_volume, shared_path(signals), signals, false);
  }

  json::Value prepare_container() {
    json::Value value = make_helper_container(pod_, helper_container::prepare, files_.images.helper);
    const json::Editor container(value, pod_.allocator());
    run_helper(container, helper_in_image, prepare_);
    for (const auto& [claim, volume] : volumes_)
      add_mount(container, volume, "/claims/" + claim, "", prepare_.artifacts.empty());
    return value;
  }

  json::Value rclone_container(std::string_view name, const Instructions& instructions) {
    json::Value value = make_helper_container(pod_, name, files_.images.rclone);
    const json::Editor container(value, pod_.allocator());
    run_helper(container, installed_helper, instructions);
    add_bucket_access(container, files_.location);
    return value;
  }

  // The step's own init containers may need the folders too.
  void put_first(json::Value container) {
    json::Value& list = pod_.list("initContainers").PushBack(container, pod_.allocator());
    for (rapidjson::SizeType index = list.Size() - 1; index > 0; --index) list[index].Swap(list[index - 1]);
  }

  json::Editor pod_;
  const StepFiles& files_;
  Instructions prepare_{.verb = Verb::Prepare};
  Instructions fetch_{.verb = Verb::Fetch};
  Instructions run_{.verb = Verb::Run};
  Instructions upload_{.verb = Verb::Upload};
  std::vector<Mount> mounts_;
  std::map<std::string, std::string> volumes_;  // by claim
  std::size_t folders_ = 0;
};

}  // namespace

Inputs resolve_inputs(const model::TextMap& references, const model::Resolve& values) {
  Inputs inputs;
  for (const auto& [path, text] : references) {
    const std::optional<model::Reference> reference = model::parse_artifact_reference(text);
    const std::optional<std::string_view> folder = reference ? values(*reference) : std::nullopt;
    if (!folder || folder->empty()) continue;
    const bool is_from_caller = reference->kind == model::Reference::Kind::Input;
    inputs[path] = {is_from_caller ? "that made " + text : std::string(reference->step), model::Folder::parse(*folder)};
  }
  return inputs;
}

void add_step_files(json::Editor pod_template, const StepFiles& files) {
  if (files.empty()) return;
  PodWiring wiring(pod_template.object("spec"), files);
  for (const auto& [path, input] : files.inputs) wiring.add_input(path, input);
  for (const auto& [path, place] : files.artifacts) wiring.add_artifact(path, place);
  const std::string claim = model::FolderUrl(files.location.root).volume;
  const bool stays_on_one_node = files.location.one_node && wiring.uses_claim(claim);
  std::move(wiring).apply();
  if (stays_on_one_node) keep_with_claim(pod_template, claim);
}

}  // namespace jobflow::jobs
