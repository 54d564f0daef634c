// What the operator tells the helper to do in one container. It travels as the helper's arguments.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace jobflow::helper {

enum class Verb : std::uint8_t {
  Prepare,  // the first init container: installs the helper, and makes and checks folders on claims
  Fetch,    // an init container with rclone: downloads the inputs, and tries whether the bucket can be written
  Run,      // in place of the step's command
  Upload,   // a container with rclone, beside the command
  Sweep,    // deletes folders of a store
  Wait,     // keeps the pod of `kubectl jobflow cp` alive
  Pack,     // prints a folder as one stream, for `kubectl jobflow cp`
};

// A file whose content is an output.
struct OutputPath {
  std::string name;
  std::string path;
  bool operator==(const OutputPath&) const = default;
};

// An artifact that the step reads or writes.
struct Transfer {
  std::string step;    // the step that made an input, for messages
  std::string place;   // the URL of the artifact's folder in its store
  std::string folder;  // the path of that folder in this container
  bool operator==(const Transfer&) const = default;
};

struct Instructions {
  Verb verb = Verb::Run;
  std::string message_path = "/dev/termination-log";
  std::string message_limit;  // how many bytes of that file the kubelet keeps
  std::string install_path;   // where Prepare puts a copy of the helper
  std::string signal_folder;  // where Run tells Upload, and its own next start, how far it has come
  std::string endpoint;       // of an S3 server other than Amazon's
  bool sole_pod = false;      // no other pod of the job writes the artifacts
  bool restarts = false;      // the kubelet starts the command again if it fails
  bool may_restart = false;   // it is not known whether it does
  std::vector<OutputPath> outputs;
  std::vector<Transfer> inputs;
  std::vector<Transfer> artifacts;
  std::vector<std::string> folders;  // what Prepare makes, Sweep deletes or Pack prints
  std::vector<std::string> command;

  bool operator==(const Instructions&) const = default;
};

// Each path is an argument of its own, so none needs escaping. The arguments end in `--` and the command.
std::vector<std::string> to_arguments(const Instructions& instructions);
// Throws std::invalid_argument.
Instructions from_arguments(std::span<const std::string> words);

}  // namespace jobflow::helper
