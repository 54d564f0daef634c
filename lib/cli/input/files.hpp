// Reads what `-f` names.
#pragma once

#include <string>
#include <vector>

#include "cli/input/manifest.hpp"

namespace jobflow::cli {

struct FileOptions {
  std::vector<std::string> paths;  // files, folders, or "-" for standard input
  bool recursive = false;
};

// Reads a folder's .yaml, .yml and .json files in the order of their names. A path that cannot be read is one of the
// result's problems. Throws if the files hold nothing at all.
ManifestSet read_files(const FileOptions& options);

}  // namespace jobflow::cli
