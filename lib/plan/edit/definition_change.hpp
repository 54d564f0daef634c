// Compares the definition that a run started with to the spec's.
#pragma once

#include "model/spec.hpp"

namespace jobflow::plan {

// Empty if they count as the same. Else it follows "because": "its patch changed".
std::optional<std::string> definition_change(const model::Definition& recorded, const model::Definition& wanted,
                                             const model::Step& step);

}  // namespace jobflow::plan
