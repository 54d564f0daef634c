#include "cli/commands/command_line.hpp"

int main(int argc, char** argv) {
  return jobflow::cli::run_command_line(argc, argv);
}
