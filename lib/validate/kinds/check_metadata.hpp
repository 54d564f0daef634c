#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

void check_labels_and_annotations(const Field& metadata);
// Of a whole object. Only one that is being written is strictly asked for a name and a valid namespace.
void check_metadata(const Field& metadata, bool strict);

}  // namespace jobflow::validate
