// Checks each step's `patch` for tasks and containers that match none in the job that it patches.
#pragma once

#include "cli/input/manifest.hpp"
#include "validate/short_form/text_warnings.hpp"

namespace jobflow::cli {

using validate::FindTemplate;

// Warns of each whole task or container that a patch adds, since its name may be misspelt.
Problems unmatched_patches(const Manifest& flow, const FindTemplate& find_template);
// Finds the patches that do not fit their JobTemplates, and so would block their steps.
Problems misfit_patches(const Manifest& flow, const FindTemplate& find_template);

}  // namespace jobflow::cli
