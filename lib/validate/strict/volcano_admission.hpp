// What Volcano's webhook and CRD refuse in the spec of a Volcano Job, besides the rules of check_volcano_job.hpp.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// Checks the rules that hold for a patch by itself too: policies, durations and the lengths of names.
void check_volcano_patch(const Field& spec);
// Checks a whole spec: the rules of check_volcano_patch(), and its volumes, partitions and order of tasks.
void check_volcano_admission(const Field& spec);

}  // namespace jobflow::validate
