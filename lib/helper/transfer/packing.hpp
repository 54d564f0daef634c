// Packs a folder into one stream of bytes and unpacks it again, for `kubectl jobflow cp`. The stream is a series of
// entries, each followed by its content. It begins and ends with an entry of kind End, and the first of those holds the
// size of all files.
#pragma once

#include <memory>

#include "helper/system/file.hpp"
#include "helper/transfer/tree.hpp"

namespace jobflow::helper {

void pack(const std::filesystem::path& folder, const std::function<void(std::string_view)>& write);

// Writes a packed folder, which may come in any pieces. Nothing that the stream says can lead outside that folder.
class Unpacker {
 public:
  // The folder must exist, and be empty.
  explicit Unpacker(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Throws std::runtime_error.
  void take(std::string_view bytes);

  bool is_whole() const { return ends_seen_ == 2; }
  std::uint64_t total_bytes() const { return total_bytes_; }
  std::uint64_t written_bytes() const { return written_bytes_; }
  std::size_t files() const { return files_; }

 private:
  void begin(const Entry& entry);

  const std::filesystem::path folder_;
  std::string unread_;
  std::unique_ptr<File> file_;
  std::uint64_t left_in_file_ = 0;
  std::uint64_t total_bytes_ = 0;
  std::uint64_t written_bytes_ = 0;
  std::size_t files_ = 0;
  int ends_seen_ = 0;
};

}  // namespace jobflow::helper
