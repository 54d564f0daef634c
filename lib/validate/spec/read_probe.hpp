// Reads and checks a step's `dependsOn.probe`.
#pragma once

#include <memory>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// Null unless the probe lists a check.
std::shared_ptr<const model::Probe> read_probe(const Field& probe);

}  // namespace jobflow::validate
