// The spec of a Volcano Job, in a JobTemplate or inline. Queues, plugins and pods are left to the cluster.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// Each field by itself, and the names of the tasks.
void check_volcano_fields(const Field& spec);
// Fields against each other.
void check_volcano_consistency(const Field& spec);

}  // namespace jobflow::validate
