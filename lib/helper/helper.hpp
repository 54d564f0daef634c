// The small static program that does what must happen inside a pod. It needs no shell, no root and no API access.
#pragma once

#include <span>
#include <string>

namespace jobflow::helper {

// Carries out the Instructions that to_arguments() has encoded, and returns the exit code.
int run(std::span<const std::string> arguments);

}  // namespace jobflow::helper
