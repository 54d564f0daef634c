// The `run` command. It has a header because the web view runs it too.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct RunOptions {
  FileOptions files;
  std::string from;                 // a stored flow, cronjobflow/NAME or jobflowtemplate/NAME, in place of files
  std::vector<std::string> params;  // each name=value
  bool watch = false;
  std::chrono::milliseconds timeout{0};  // of the watch
  std::string name_suffix;               // if set, the new flow's name ends in it, so a repeat creates nothing
  const json::Value* shown = nullptr;    // if set, the version of the flow `from` that is copied
  std::string name;                      // if set, the new flow's name, so the same run again starts no second flow
};
int run_run(const RunOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
