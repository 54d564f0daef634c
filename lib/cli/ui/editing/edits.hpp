// Previews and applies the edits made in the page's editor. An edit is the difference between the call's `base` and its
// `text`, field by field. Nothing else is written, and only while the flow has the call's uid and generation.
#pragma once

#include "cli/ui/call.hpp"

namespace jobflow::cli::ui {

// What `plan` says of the edit.
std::string preview_draft(const ClusterOptions& where, const Call& call);
// Applies the edit, unless it would cancel the job of a step that the call's `steps` do not list.
std::string apply_draft(Cluster& cluster, const Call& call);

}  // namespace jobflow::cli::ui
