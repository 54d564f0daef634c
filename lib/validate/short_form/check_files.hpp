// Checks the fields about files: `script`, `outputFiles`, `artifacts`, `inputs`, and where artifacts are kept.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

void check_step_files(const Field& step, const Field& spec);
void check_artifact_store(const Field& spec);

}  // namespace jobflow::validate
