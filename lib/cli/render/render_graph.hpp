// What `graph` prints.
#pragma once

#include <cstdint>
#include <string>

#include "cli/view/flow_view.hpp"

namespace jobflow::cli {

// A file's steps have no state.
enum class States : std::uint8_t { Shown, Hidden };

// Nodes are numbered, so names appear only in labels, where they are escaped.
std::string render_mermaid(const FlowView& flow, States states);
std::string render_dot(const FlowView& flow, States states);

}  // namespace jobflow::cli
