// Writes a folder so that it appears whole, or not at all.
#pragma once

#include <filesystem>

namespace jobflow::cli {

class NewFolder {
 public:
  // Throws unless `path` is free, or an empty folder.
  explicit NewFolder(const std::filesystem::path& path);
  ~NewFolder();
  NewFolder(const NewFolder&) = delete;
  NewFolder& operator=(const NewFolder&) = delete;

  // The folder to write to. It is a hidden sibling of `path`, which finish() renames and the destructor otherwise
  // deletes.
  const std::filesystem::path& draft() const { return draft_; }
  void finish() const;

 private:
  std::filesystem::path path_;
  std::filesystem::path draft_;
};

}  // namespace jobflow::cli
