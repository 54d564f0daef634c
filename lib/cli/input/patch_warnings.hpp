#pragma once

#include <functional>
#include <string_view>

#include "cli/input/manifest.hpp"

namespace jobflow::cli {

// The spec of the JobTemplate of that name, or null.
using FindTemplate = std::function<const json::Value*(std::string_view name)>;

// The tasks and containers in a flow's patches that match none of their template or inline job.
Problems unmatched_patches(const Manifest& flow, const FindTemplate& find_template);

}  // namespace jobflow::cli
