#include "cli/download/new_folder.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"

namespace jobflow::cli {

namespace fs = std::filesystem;

NewFolder::NewFolder(const fs::path& path) {
  if (path.empty()) throw std::runtime_error("the folder's name is empty");
  path_ = fs::weakly_canonical(fs::absolute(path));
  if (!path_.has_filename()) path_ = path_.parent_path();
  if (fs::exists(fs::symlink_status(path_)) && !(fs::is_directory(path_) && fs::is_empty(path_)))
    throw std::runtime_error(fmt::format("{} exists, and is not an empty folder", path.string()));
  // The shell would be left in the folder that is replaced, and see no files.
  if (path_ == fs::current_path()) throw std::runtime_error("name a new folder, and not the one that you are in");

  draft_ = path_.parent_path() / (".jobflow-cp-" + random_token().substr(0, 10));
  std::error_code failure;
  fs::create_directories(draft_, failure);
  if (failure) throw std::system_error(failure, fmt::format("cannot write to {}", path_.parent_path().string()));
}

NewFolder::~NewFolder() {
  std::error_code ignored;
  fs::remove_all(draft_, ignored);
}

void NewFolder::finish() const {
  std::error_code failure;
  fs::rename(draft_, path_, failure);
  if (failure) throw std::system_error(failure, fmt::format("cannot create {}", path_.string()));
}

}  // namespace jobflow::cli
