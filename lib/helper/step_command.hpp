// Runs a step's command, and reports its outputs. The command's exit code is always the container's.
#pragma once

#include "helper/instructions.hpp"

namespace jobflow::helper {

int run_step_command(const Instructions& instructions);

// Whether the command has succeeded in this pod.
bool has_step_command_succeeded(const Instructions& instructions);

// For the container that uploads. Returns whether the command has succeeded, once it has or no longer can.
bool await_step_command(const Instructions& instructions);

}  // namespace jobflow::helper
