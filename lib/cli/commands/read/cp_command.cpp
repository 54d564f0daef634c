#include <fmt/core.h>

#include <cstdlib>

#include "base/text.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/download/download_manifest.hpp"
#include "cli/download/download_pod.hpp"
#include "cli/download/new_folder.hpp"
#include "cli/pods/pod_exec.hpp"
#include "cli/render/terminal/words.hpp"
#include "cli/tree/paths.hpp"
#include "helper/transfer/packing.hpp"
#include "jobs/wiring/store_pods.hpp"

namespace jobflow::cli {
namespace {

struct CpOptions {
  std::string name;
  std::string artifact;  // STEP:ARTIFACT
  std::string folder;
  jobs::HelperImages images{"", ""};
  std::chrono::milliseconds timeout = std::chrono::minutes(5);  // for the pod to start
};

std::string progress_of(const helper::Unpacker& unpacker) {
  const std::uint64_t total = unpacker.total_bytes();
  return fmt::format("{}%  {} of {}, {}", total == 0 ? 0 : unpacker.written_bytes() * 100 / total,
                     byte_size(unpacker.written_bytes()), byte_size(total), count_of(unpacker.files(), "file"));
}

void download(Cluster& cluster, json::Document manifest, Duration timeout, helper::Unpacker& unpacker,
              const std::function<void(std::string_view)>& show, const Console& console) {
  const std::string container(
      json::text(json::at(json::items(json::at(manifest, "spec", "containers")).front(), "name")));
  DownloadPod pod(cluster, std::move(manifest), console);
  const std::string waiting = "Waiting for pod " + pod.name();
  show(waiting);
  pod.start(timeout, [&](PodStart::State state) {
    show(state == PodStart::State::Fetching ? "Fetching from the bucket" : waiting);
  });
  exec_in_pod(cluster, {.pod = pod.name(),
                        .container = container,
                        .command = jobs::download_command(),
                        .take_output = [&](std::string_view bytes) { unpacker.take(bytes); },
                        .meanwhile = [&] { show(progress_of(unpacker)); }});
  if (!unpacker.is_whole()) throw std::runtime_error("the download was cut short at " + progress_of(unpacker));
}

int run_cp(const CpOptions& options, const ClusterOptions& where, const Console& console) {
  // A signal is only noted, so that the pod and the unfinished folder are deleted on the way out.
  bool interrupted = false;
  Cluster cluster(where);
  const Reached reached = follow_path(cluster, get_flow(cluster, options.name), options.artifact);
  const StoredFlow stored(reached.flow);
  const FoundArtifact artifact = find_artifact(stored, reached.rest);
  cluster.loop().on_termination([&interrupted] { interrupted = true; });
  const auto show = [&](std::string_view progress) {
    if (interrupted) throw std::runtime_error("interrupted, so nothing was copied");
    console.show_progress(progress);
  };

  const NewFolder folder(options.folder);
  if (artifact.other_items > 0)
    console.warn(fmt::format("leaving out {} without that artifact", count_of(artifact.other_items, "item")));
  helper::Unpacker unpacker(folder.draft());
  if (!artifact.folder.parts.empty())
    download(cluster, download_manifest(cluster, stored, artifact, options.images), options.timeout, unpacker, show,
             console);
  folder.finish();
  console.show_progress("");
  console.print(fmt::format("copied {} ({}) to {}\n", count_of(unpacker.files(), "file"),
                            byte_size(unpacker.written_bytes()), printable(options.folder)));
  return EXIT_SUCCESS;
}

std::vector<std::string> all_artifacts(const FlowView& flow) {
  std::vector<std::string> names;
  for (const StepView& step : flow.steps) {
    for (const auto& [name, path] : step.short_form->artifacts) names.push_back(fmt::format("{}:{}", step.name, name));
  }
  return names;
}

}  // namespace

void add_cp(Parser& parser) {
  Command command = parser.add(
      "cp", "Download an artifact, through a pod of your own",
      {"kubectl jobflow cp training train:model ./model", "kubectl jobflow cp sweep 'train[rate=0.1]:model' ./best"});
  CpOptions& options = command.runs(run_cp);
  add_name(command, options.name).required();
  command
      .text({"ARTIFACT", "",
             "As STEP:ARTIFACT, where STEP may be a path. A step with forEach gives a subfolder for each item"},
            options.artifact)
      .required();
  command.text({"FOLDER", "", "A folder that is new or empty"}, options.folder).required();
  command.completion().parts = all_artifacts;
  command.completion().ends_with_path = true;
  const jobs::HelperImages usual;
  command.text({"--helper-image", "IMAGE", fmt::format("Default: that of the step's job, or else {}", usual.helper)},
               options.images.helper);
  command.text({"--rclone-image", "IMAGE", fmt::format("Default: that of the step's job, or else {}", usual.rclone)},
               options.images.rclone);
  add_timeout(command, options.timeout, "How long to wait for the pod to start (default 5m)");
}

}  // namespace jobflow::cli
