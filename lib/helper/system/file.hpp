// Reads and writes files through their descriptors. The helper does without iostreams, which would double its size.
#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace jobflow::helper {

class File {
 public:
  // Takes over the descriptor.
  explicit File(int descriptor) : descriptor_(descriptor) {}
  // Throws std::system_error, which names the path.
  File(const std::string& path, int flags, mode_t mode = 0666);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() { close(); }

  int descriptor() const { return descriptor_; }
  void close();
  // Returns fewer than `most` bytes only at the end of the file.
  std::string read(std::size_t most) const;

 private:
  int descriptor_;
};

// Both throw std::system_error.
void write_all(int descriptor, std::string_view bytes);
void write_file(const std::string& path, std::string_view bytes);

std::string random_word();

}  // namespace jobflow::helper
