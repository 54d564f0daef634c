// Gathers a flow's past edits and attempts, and renders them for `history`.
#pragma once

#include <string>
#include <vector>

#include "cli/past/log_url.hpp"
#include "cli/past/revisions.hpp"
#include "cli/render/render_flow.hpp"

namespace jobflow::cli {

struct HistoryView {
  model::Metadata flow;
  std::vector<Revision> revisions;  // none for a child, which its parent edits
  std::vector<PastAttempt> attempts;
  std::vector<std::string> notes;  // on what the user may not read
};

HistoryView read_history(Cluster& cluster, const json::Value& flow);

// These show only the last `most_lines` attempts, if the layout sets that.
std::string render_history(const HistoryView& history, const LogUrl& links, const FlowLayout& layout);
std::string render_history_json(const HistoryView& history, const LogUrl& links, const FlowLayout& layout);
std::string render_log_links(const HistoryView& history, const LogUrl& links, const FlowLayout& layout);

}  // namespace jobflow::cli
