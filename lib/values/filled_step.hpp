// All of a step that can hold references, with values in their place. It is what is hashed, and what is rendered.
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
  std::string workspace_claim;  // its name
};

// Throws InvalidField, with a path from the step or, for the flow's own fields, from the object.
FilledStep fill_step(const model::Flow& flow, const model::Step& step, Filler& filler);

// Removes the fields that only place a step, and returns their names and values. That text is a stored format.
std::string take_placement(FilledStep& filled);

}  // namespace jobflow::values
