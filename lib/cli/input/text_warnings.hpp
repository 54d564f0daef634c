// Warns of values in a file that its author probably did not mean.
#pragma once

#include "cli/input/manifest.hpp"
#include "validate/short_form/text_warnings.hpp"

namespace jobflow::cli {

// Finds the values that YAML changes, such as 3.10 into 3.1, and adds the validator's warnings about texts.
Problems text_warnings(const Manifest& manifest, const validate::FindTemplate& find_template = {});

}  // namespace jobflow::cli
