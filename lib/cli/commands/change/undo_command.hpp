// The `undo` command. It has a header because the web view previews and runs it too.
#pragma once

#include <cstdint>
#include <string>

#include "cli/commands/syntax/flags.hpp"
#include "cli/view/plan_view.hpp"

namespace jobflow::cli {

struct UndoOptions {
  std::string name;
  std::int64_t revision = 0;  // 0: the previous one
  bool dry_run = false;
  std::string shown_token;  // if set, an undo that would do more or less than its preview said is refused
};
int run_undo(const UndoOptions& options, const ClusterOptions& where, const Console& console);

struct UndoPreview {
  std::int64_t revision = 0;
  FlowPlan plan;
  json::Document result;  // the flow as it would be stored
  std::string patch;
  std::string token;  // for UndoOptions::shown_token
};
UndoPreview preview_undo(Cluster& cluster, const UndoOptions& options, const Console& console);

}  // namespace jobflow::cli
