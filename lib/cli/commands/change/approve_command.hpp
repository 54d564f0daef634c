// `approve`, which the web view offers too.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct ApproveOptions {
  std::string name;
  std::vector<std::string> steps;  // empty: all that wait for it
  std::string shown_token;         // if set, no other is approved
};
int run_approve(const ApproveOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
