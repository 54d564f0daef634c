// Checks the spec of an inline JobSet.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// Checks names, counts and references. Rules that depend on JobSet's version or feature gates are left to JobSet.
void check_job_set(const Field& spec);

}  // namespace jobflow::validate
