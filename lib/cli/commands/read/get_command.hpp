// The `get` command. It has a header because `run --watch` goes on with it.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct GetOptions {
  std::string name;
  std::string step;  // a step, or its path through sub-flows; empty for the whole flow
  Output output = Output::Text;
  bool all = false;
  bool watch = false;
  std::chrono::milliseconds timeout{0};  // of a watch; zero means none
  std::string log_url;
};
int run_get(const GetOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
