#pragma once

#include <memory>

#include "api/field.hpp"
#include "api/spec.hpp"

namespace jobflow::api {

// Null unless the probe lists a check.
std::shared_ptr<const Probe> read_probe(const Field& probe);

}  // namespace jobflow::api
