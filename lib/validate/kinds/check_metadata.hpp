#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

void check_labels_and_annotations(const Field& metadata);

}  // namespace jobflow::validate
