// Runs a step's command, and reports its outputs. The command's exit code is always the container's.
#pragma once

#include "helper/instructions.hpp"

namespace jobflow::helper {

int run_step_command(const Instructions& instructions);

// Whether the command has succeeded in this pod.
bool has_step_command_succeeded(const Instructions& instructions);

// Waits until the command has succeeded or no longer can, and returns whether it has. The container that uploads calls
// this.
bool await_step_command(const Instructions& instructions);

}  // namespace jobflow::helper
