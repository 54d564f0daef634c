// Gives a pod the folders of its step's inputs and artifacts, and has the helper read its `outputFiles`.
#pragma once

#include <map>

#include "jobs/wiring/helper_containers.hpp"
#include "jobs/wiring/writers.hpp"
#include "model/spec.hpp"

namespace jobflow::jobs {

struct Input {
  std::string source;  // the step that made it
  model::Folder folder;
};

// A step's inputs, by the path at which its containers find each.
using Inputs = std::map<std::string, Input>;

// Leaves out an input with `:-` that was never made. Throws model::MissingArtifact for any other.
Inputs resolve_inputs(const model::TextMap& references, const model::Resolve& values);

struct StepFiles {
  const HelperImages& images;
  const model::ArtifactLocation& location;
  Inputs inputs;
  std::map<std::string, std::string> artifacts;  // the URL of each artifact, by its path in the container
  model::TextMap output_files;
  Writers writers;

  bool empty() const { return inputs.empty() && artifacts.empty() && output_files.empty(); }
};

// Throws CannotConvert if the helper has to run a command that the pod does not name, or an upload could be cut short.
void add_step_files(json::Editor pod_template, const StepFiles& files);

}  // namespace jobflow::jobs
