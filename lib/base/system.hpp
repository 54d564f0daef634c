// Small reads from the machine that the process runs on.
#pragma once

#include <string>

namespace jobflow {

// Throws std::runtime_error, which names the path. Refuses a file larger than 16 MiB.
std::string read_file(const std::string& path);
// Like read_file(), but drops white space at both ends.
std::string read_trimmed_file(const std::string& path);

// Empty where the variable is not set.
std::string environment(const char* name);

// In a pod, this is the pod's name.
std::string host_name();

}  // namespace jobflow
