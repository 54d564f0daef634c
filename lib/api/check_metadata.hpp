#pragma once

#include "api/field.hpp"

namespace jobflow::api {

void check_labels_and_annotations(const Field& metadata);

}  // namespace jobflow::api
