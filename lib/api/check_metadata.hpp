#pragma once

#include "api/field.hpp"

namespace jobflow::api {

void check_labels_and_annotations(const Field& metadata);
// Kueue's label names a LocalQueue.
void check_queue_name(const Field& metadata);

}  // namespace jobflow::api
