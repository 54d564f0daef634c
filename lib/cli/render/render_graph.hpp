// What `graph` prints.
#pragma once

#include <cstdint>
#include <string>

#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

// Whether a graph shows the steps' states. A flow that is read from a file has none.
enum class States : std::uint8_t { Shown, Hidden };

// Nodes are numbered, so names appear only in labels, where they are escaped.
std::string render_mermaid(const FlowView& flow, States states);
std::string render_dot(const FlowView& flow, States states);

}  // namespace jobflow::cli
