// The small static program that does what must happen inside a pod. It needs no shell, no root and no API access.
#pragma once

#include <span>
#include <string>

namespace jobflow::helper {

// Takes the words of to_arguments(), and returns the exit code.
int run(std::span<const std::string> arguments);

}  // namespace jobflow::helper
