#include "helper/transfer/claim.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "helper/step_command.hpp"
#include "helper/system/file.hpp"
#include "helper/transfer/tree.hpp"

namespace jobflow::helper {
namespace {

namespace fs = std::filesystem;

void make_artifact_folder(const fs::path& folder, bool empties) {
  const fs::path files = folder / files_name;
  // A pod that this one replaces may have run as a user whose files cannot be deleted here, but they can be moved.
  if (empties && fs::exists(files)) {
    const fs::path left_over = folder / ("replaced-" + random_word());
    fs::rename(files, left_over);
    std::error_code ignored;
    fs::remove_all(left_over, ignored);
  }
  make_shared_folders(files);
  const File mark(folder / mark_name, O_RDONLY | O_CREAT);
}

}  // namespace

StepProblem lost_input(const Transfer& input) {
  return {reason::artifact_missing, "The artifact " + input.place + " is lost; rerun step " + input.step};
}

void prepare_claim(const Instructions& instructions) {
  for (const Transfer& input : instructions.inputs) {
    const fs::path folder = input.folder;
    if (!fs::exists(folder / mark_name) || !fs::is_directory(folder / files_name)) throw lost_input(input);
  }
  // If the pod's sandbox is made again, the kubelet repeats the init containers, but no command that has succeeded.
  const bool empties = instructions.sole_pod && !has_step_command_succeeded(instructions);
  for (const Transfer& artifact : instructions.artifacts) {
    try {
      make_artifact_folder(artifact.folder, empties);
    } catch (const std::system_error& error) {
      throw StepProblem(reason::not_writable, "User " + std::to_string(getuid()) + " cannot make the folder " +
                                                  artifact.place + ": " + error.code().message());
    }
  }
}

void delete_from_claim(const std::string& folder) {
  const fs::path doomed = folder + ".deleted";
  fs::remove_all(doomed);
  if (fs::exists(fs::symlink_status(folder))) fs::rename(folder, doomed);
  fs::remove_all(doomed);
}

}  // namespace jobflow::helper
