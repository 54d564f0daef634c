// What `list` prints.
#pragma once

#include <string>
#include <vector>

#include "cli/render/render_flow.hpp"

namespace jobflow::cli {

std::string render_list(const std::vector<FlowView>& flows, const FlowLayout& layout, bool with_namespaces);

}  // namespace jobflow::cli
