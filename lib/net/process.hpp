// Runs another program without blocking the loop.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "net/event_loop.hpp"

namespace jobflow::net {

struct ProcessSpec {
  std::string program;  // without a slash, it is looked for on PATH
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;  // on top of this process's own
  bool share_input = false;
  Duration timeout = std::chrono::minutes(1);
};

// `output` is up to 1 MiB of the program's standard output; its standard error goes to ours. `failure` is empty if it
// exited with 0. run_program() throws std::system_error if the program cannot start, and kills it at the timeout or
// when the returned handle is dropped.
using ProgramEnded = std::function<void(const std::string& output, const std::string& failure)>;
[[nodiscard]] Pending run_program(EventLoop& loop, const ProcessSpec& command, ProgramEnded ended);

}  // namespace jobflow::net
