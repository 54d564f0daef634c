// `get`, with which `run --watch` goes on.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct GetOptions {
  std::string name;
  std::string step;  // or the path of one, or empty
  Output output = Output::Text;
  bool all = false;
  bool watch = false;
  std::chrono::milliseconds timeout{0};  // of a watch; zero means none
  std::string log_url;
};
int run_get(const GetOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
