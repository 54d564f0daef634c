// Runs a command as a container's runtime would, with the helper as process 1.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::helper {

// Takes what a command prints to one of its outputs, piece by piece.
struct OutputTap {
  int descriptor = -1;  // the output to listen to, or -1 for none
  std::function<void(std::string_view)> take;
};

// Forwards every signal to the command, and reaps all children. Returns the command's exit code, or 128 plus the signal
// that ended it, once the command itself has ended and its tapped output is closed, or two seconds have passed. Throws
// std::system_error if it cannot start.
int run_process(const std::vector<std::string>& command, const OutputTap& listener = {});

// Ends what a command has left running, as the end of its container would. Does nothing unless this is process 1.
void end_other_processes();

// Process 1 ignores a signal that it has no handler for. This makes SIGTERM end the helper.
void exit_on_termination();

}  // namespace jobflow::helper
