// Checks the spec of a Volcano Job, in a JobTemplate or inline. Queues, plugins and pods are left to the cluster.
#pragma once

#include <array>
#include <string>

#include "validate/field.hpp"

namespace jobflow::validate {

inline constexpr std::array<std::string_view, 4> numa_policies = {"none", "best-effort", "restricted",
                                                                  "single-numa-node"};

// The task's name or, if it has none, the default that Volcano's webhook gives it.
std::string volcano_task_name(const json::Value& task, std::size_t position);

// Checks each field by itself, and the names of the tasks.
void check_volcano_fields(const Field& spec);
// Checks that the fields agree with each other.
void check_volcano_consistency(const Field& spec);

}  // namespace jobflow::validate
