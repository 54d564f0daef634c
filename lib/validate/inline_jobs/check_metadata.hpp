// Checks the names, labels and annotations in an object's metadata.
#pragma once

#include "validate/field.hpp"

namespace jobflow::validate {

void check_labels_and_annotations(const Field& metadata);
// Checks the metadata of a whole object. With `strict`, it must also have a name, and any namespace must be valid.
void check_metadata(const Field& metadata, bool strict);

}  // namespace jobflow::validate
