// Renders the objects that serve an artifact store and belong to no step: a flow's own claim, the Job that deletes
// unused folders, and the pod that `kubectl jobflow cp` downloads through.
#pragma once

#include <span>

#include "jobs/wiring/helper_containers.hpp"
#include "model/flow.hpp"

namespace jobflow::jobs {

// The owner of a claim or a sweep Job. Kubernetes deletes those together with it.
struct StoreOwner {
  std::string kind;  // JobFlow or ArtifactStore
  std::string name;
  std::string uid;

  bool operator==(const StoreOwner&) const = default;
};

// A flow and its sub-flows share one claim, which the topmost flow owns.
StoreOwner owner_of_own_claim(const model::Flow& flow);

// Renders the claim that a flow gets if it uses no ArtifactStore. `spec` is JSON text to lay over the defaults, or
// empty.
std::string render_artifact_claim(std::string_view name, std::string_view spec, const StoreOwner& flow);

// What is needed to render a sweep Job, which deletes folders of a store.
struct SweepOrder {
  const HelperImages& images;
  const model::ArtifactLocation& location;
  const StoreOwner& owner;
  std::span<const std::string> folders;  // below the location's root
  bool as_root = false;                  // for files that a killed step has left to its own user
};

// A store's sweep Job always has this name, so only one can exist at a time.
std::string sweep_job_name(const model::ArtifactLocation& location);
std::string render_sweep_job(const SweepOrder& order);
std::vector<std::string> folders_of_sweep_job(const json::Value& job);

// Renders a pod that holds the folder and waits, so that `kubectl jobflow cp` can run download_command() in it.
std::string render_download_pod(const HelperImages& images, const model::ArtifactLocation& location,
                                std::string_view step, const model::Folder& folder);
std::vector<std::string> download_command();

}  // namespace jobflow::jobs
