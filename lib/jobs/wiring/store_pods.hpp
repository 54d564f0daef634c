// The objects that work on a store of artifacts, and belong to no step.
#pragma once

#include <span>

#include "jobs/wiring/helper_containers.hpp"
#include "model/flow.hpp"

namespace jobflow::jobs {

// An object that another is deleted with.
struct StoreOwner {
  std::string kind;  // JobFlow or ArtifactStore
  std::string name;
  std::string uid;

  bool operator==(const StoreOwner&) const = default;
};

// The flow at the top of the tree.
StoreOwner owner_of_own_claim(const model::Flow& flow);

// The claim that a flow gets if its namespace has no store. `spec` is JSON text that replaces the defaults, or empty.
std::string render_artifact_claim(std::string_view name, std::string_view spec, const StoreOwner& flow);

struct SweepOrder {
  const HelperImages& images;
  const model::ArtifactLocation& location;
  const StoreOwner& owner;
  std::span<const std::string> folders;  // below the location's root
  bool as_root = false;                  // for files that a killed step has left to its own user
};

// A store has one such Job at a time, which always has this name.
std::string sweep_job_name(const model::ArtifactLocation& location);
// A Job that deletes the folders.
std::string render_sweep_job(const SweepOrder& order);
std::vector<std::string> folders_of_sweep_job(const json::Value& job);

// A pod that waits with the folder at `download_path`, for `kubectl jobflow cp` to run download_command() in.
std::string render_download_pod(const HelperImages& images, const model::ArtifactLocation& location,
                                std::string_view step, const model::Folder& folder);
std::vector<std::string> download_command();

}  // namespace jobflow::jobs
