// The `approve` command. It has a header because the web view runs it too.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct ApproveOptions {
  std::string name;
  std::vector<std::string> steps;  // empty: all that wait for approval
  std::string shown_token;         // if set, the step must still wait for this very token
};
int run_approve(const ApproveOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
