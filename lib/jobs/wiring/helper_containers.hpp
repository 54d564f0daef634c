// The containers in which the helper runs, and the volume that they share with the step's own.
#pragma once

#include <string>

#include "helper/instructions.hpp"
#include "json/json.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::jobs {

struct HelperImages {
  std::string helper = "jobflow-operator:" JOBFLOW_VERSION;
  std::string rclone = "docker.io/rclone/rclone:1.71.2";
};

namespace helper_container {
inline constexpr std::string_view prepare = "jobflow-prepare";
inline constexpr std::string_view fetch = "jobflow-fetch";
inline constexpr std::string_view upload = "jobflow-upload";
}  // namespace helper_container

inline bool is_helper_container(std::string_view name) {
  return name == helper_container::prepare || name == helper_container::fetch || name == helper_container::upload;
}

// The path of the helper program in its own image.
inline constexpr std::string_view helper_in_image = "/jobflow-helper";

// The name of the emptyDir that the helper's containers mount whole.
inline constexpr std::string_view shared_volume = "jobflow";
// Returns the path at which the helper's containers find a folder of that volume.
std::string shared_path(std::string_view folder);
// The first init container copies the helper here, so that containers with other images can run it.
inline constexpr std::string_view installed_helper = "/jobflow/bin/helper";

// Makes the container run the helper. Its own `command` and `args` follow the instructions on the command line.
void run_helper(json::Editor container, std::string_view program, const helper::Instructions& instructions);

// A container that the restricted Pod Security profile allows. It runs as the user of the pod's first container, where
// the spec names one.
json::Value make_helper_container(json::Editor pod, std::string_view name, std::string_view image);
// Gives such a container what rclone needs to reach the bucket.
void add_bucket_access(json::Editor container, const model::ArtifactLocation& location);

void add_mount(json::Editor container, std::string_view volume, std::string_view path, std::string_view sub_path,
               bool read_only);
// Adds a volume for the claim unless the pod has one already, and returns the volume's name.
std::string add_claim_volume(json::Editor pod, std::string_view claim, bool only_reads);
// Lets a user who is not root write to a fresh volume.
void add_file_system_group(json::Editor pod);
// Adds pod affinity, so that all pods which mount the claim at the same time run on one node.
void keep_with_claim(json::Editor pod_template, std::string_view claim);

}  // namespace jobflow::jobs
