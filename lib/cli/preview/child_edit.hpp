// Works out the spec that the operator would give a child flow which it edits in place.
#pragma once

#include <optional>
#include <string>

#include "cli/preview/namespace_templates.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

struct ChildEdit {
  std::string step;
  std::string name;   // of the step or item
  std::string child;  // the name of its flow

  std::string body;     // JSON text of the child, as it would be rendered
  std::string problem;  // why the child cannot be rendered, if `body` is empty
};

// `store_name` is the ArtifactStore that the parent has chosen, if any. `head` is the step's own node after the edit.
ChildEdit render_child_edit(const model::Flow& flow, const model::Step& step, const std::string& store_name,
                            const model::NodeRecord& head, const plan::NextJob& next,
                            const NamespaceTemplates& templates);

// The stored child with the spec of that edit, and with the generation that it would have.
json::Document edited_child(const json::Value& child, const ChildEdit& edit);

}  // namespace jobflow::cli
