#pragma once

#include "api/field.hpp"

namespace jobflow::api {

// What JobSet's own webhook would refuse in an inline JobSet, whatever its feature gates and the name it is given.
void check_job_set(const Field& spec);

}  // namespace jobflow::api
