#include "helper/helper.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <limits>

#include "helper/step_command.hpp"
#include "helper/system/process.hpp"
#include "helper/transfer/bucket.hpp"
#include "helper/transfer/claim.hpp"
#include "helper/transfer/packing.hpp"

namespace jobflow::helper {
namespace {

namespace fs = std::filesystem;

// As a container's runtime reports a command that it cannot start.
constexpr int could_not_start = 128;

void prepare(const Instructions& instructions) {
  for (const std::string& folder : instructions.folders) make_shared_folders(folder);
  if (const fs::path copy = instructions.install_path; !copy.empty()) {
    make_shared_folders(copy.parent_path());
    fs::remove(copy);
    write_all(File(copy, O_WRONLY | O_CREAT, 0755).descriptor(),
              File("/proc/self/exe", O_RDONLY).read(std::numeric_limits<std::size_t>::max()));
  }
  prepare_claim(instructions);
}

// One folder that cannot be deleted does not keep the others.
void sweep(const Instructions& instructions) {
  std::exception_ptr first_failure;
  for (const std::string& folder : instructions.folders) {
    try {
      folder.starts_with('/') ? delete_from_claim(folder) : delete_from_bucket(instructions, folder);
    } catch (const std::exception&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

int follow(const Instructions& instructions) {
  switch (instructions.verb) {
    case Verb::Run:
      return run_step_command(instructions);
    case Verb::Prepare:
      prepare(instructions);
      break;
    case Verb::Fetch:
      fetch_from_bucket(instructions);
      break;
    case Verb::Upload:
      // If the command has failed, its own container fails the pod. Where the kubelet may restart that instead, this
      // one fails too, so that it is restarted with it.
      if (!await_step_command(instructions)) return instructions.may_restart ? 1 : 0;
      upload_to_bucket(instructions);
      break;
    case Verb::Sweep:
      sweep(instructions);
      break;
    case Verb::Wait:
      pause();
      break;
    case Verb::Pack:
      pack(instructions.folders.at(0), [](std::string_view bytes) { write_all(STDOUT_FILENO, bytes); });
      break;
  }
  return 0;
}

void complain(const std::string& message_path, const std::string& message, const char* words) try {
  std::fprintf(stderr, "jobflow-helper: %s\n", words);
  if (fs::exists(message_path)) write_file(message_path, message);
} catch (const std::system_error& error) {
  std::fprintf(stderr, "jobflow-helper: %s\n", error.what());
}

}  // namespace

int run(std::span<const std::string> arguments) {
  exit_on_termination();
  Instructions instructions;
  try {
    instructions = from_arguments(arguments);
    return follow(instructions);
  } catch (const StepProblem& problem) {
    complain(instructions.message_path, to_message(problem), problem.what());
    return 1;
  } catch (const std::exception& error) {
    complain(instructions.message_path, error.what(), error.what());
    return instructions.verb == Verb::Run ? could_not_start : 1;
  }
}

}  // namespace jobflow::helper
