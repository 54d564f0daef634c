// The artifact that a user names as STEP:ARTIFACT.
#pragma once

#include "cli/cluster/stored_flow.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::cli {

struct FoundArtifact {
  model::StepIndex step = 0;
  model::Folder folder;
  std::string job;              // that made it, or one of its parts. It may be gone.
  std::size_t other_items = 0;  // of a step that is taken whole: those that have not made it
};

// STEP may be an item. A whole fan-out gives what it would give an input. Throws if there is no such artifact.
FoundArtifact find_artifact(const StoredFlow& stored, std::string_view text);

}  // namespace jobflow::cli
