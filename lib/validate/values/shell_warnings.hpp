// A value that a step made must not be run as shell code.
#pragma once

#include "json/json.hpp"
#include "model/errors.hpp"

namespace jobflow::validate {

// Each script of a shell's -c into which an output is pasted.
model::Errors shell_warnings(const json::Value& flow);

}  // namespace jobflow::validate
