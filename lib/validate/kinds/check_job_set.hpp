#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

// The names, counts and references of an inline JobSet. What depends on JobSet's version or feature gates is left to
// it.
void check_job_set(const Field& spec);

}  // namespace jobflow::validate
