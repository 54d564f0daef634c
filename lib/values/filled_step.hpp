// The fields of a step that can hold references, with their values filled in. Both the step's definition hash and its
// job are made from these.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"
#include "values/filler.hpp"

namespace jobflow::values {

struct FilledSettings {
  model::TextMap env;
  json::Document pod;
};

// Each document is null where the field is absent.
struct FilledStep {
  FilledSettings of_flow;
  FilledSettings own;
  json::Document container;
  json::Document job;
  json::Document patch;
  std::string workspace_claim;  // the name of the workspace's PersistentVolumeClaim
};

// Throws InvalidField. Its path starts at the step or, for one of the flow's own fields, at the JobFlow.
FilledStep fill_step(const model::Flow& flow, const model::Step& step, Filler& filler);

// Removes the fields that only say where a step's pods can run, such as `resources` and `nodeSelector`, and returns
// their names and values. Records hold a hash of that text, so its form must not change.
std::string take_placement(FilledStep& filled);

}  // namespace jobflow::values
