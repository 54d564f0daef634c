// Compares the definition that a run started with to the spec's.
#pragma once

#include <span>

#include "model/spec.hpp"

namespace jobflow::plan {

// Names the change in words that can follow "because", such as "its patch changed". Returns nothing if there is none.
std::optional<std::string> definition_change(const model::Definition& recorded, const model::Definition& wanted,
                                             const model::Step& step);

bool placement_differs(const model::Definition& recorded, const model::Definition& wanted);
// Returns words such as "parameter rate changed", if the step uses any of the `changed` parameters.
std::optional<std::string> blame_params(const model::FlowSpec& spec, const model::Step& step,
                                        std::span<const std::string> changed);

}  // namespace jobflow::plan
