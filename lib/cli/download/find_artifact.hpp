// Finds the artifact that a user names as STEP:ARTIFACT.
#pragma once

#include "cli/cluster/stored_flow.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::cli {

struct FoundArtifact {
  model::StepIndex step = 0;
  model::Folder folder;
  std::string job;              // the job that made the artifact or a part of it; it may be gone
  std::size_t other_items = 0;  // for a whole fan-out, how many items have not made the artifact
};

// STEP may name one item. For a whole fan-out, each item's artifact becomes a subfolder, as it does in a step's input.
// Throws if there is no such artifact.
FoundArtifact find_artifact(const StoredFlow& stored, std::string_view text);

}  // namespace jobflow::cli
