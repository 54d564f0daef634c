// The command line of `kubectl jobflow`.
#pragma once

namespace jobflow::cli {

// Runs the command that the arguments name, reports any error on standard error, and returns the exit status.
int run_command_line(int argc, const char* const* argv);

}  // namespace jobflow::cli
