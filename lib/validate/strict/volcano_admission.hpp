// What Volcano's webhook and CRD refuse in the spec of a Volcano Job, besides the rules of check_volcano_job.hpp.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// What holds for a patch too, since it takes these fields' place whole: policies and durations.
void check_volcano_patch(const Field& spec);
// The same, and volumes and the order of tasks.
void check_volcano_admission(const Field& spec);

}  // namespace jobflow::validate
