#include "helper/system/file.hpp"

#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

namespace jobflow::helper {

File::File(const std::string& path, int flags, mode_t mode) : descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)) {
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), path);
}

void File::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

std::string File::read(std::size_t most) const {
  std::string bytes;
  std::array<char, std::size_t{64} << 10U> piece{};
  while (bytes.size() < most) {
    const ssize_t count = ::read(descriptor_, piece.data(), std::min(piece.size(), most - bytes.size()));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "read");
    if (count > 0) bytes.append(piece.data(), static_cast<std::size_t>(count));
  }
  return bytes;
}

void write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "write");
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_file(const std::string& path, std::string_view bytes) {
  write_all(File(path, O_WRONLY | O_CREAT | O_TRUNC).descriptor(), bytes);
}

std::string random_word() {
  std::uint64_t bits = 0;
  if (getrandom(&bits, sizeof(bits), 0) < 0) throw std::system_error(errno, std::generic_category(), "getrandom");
  return std::to_string(bits);
}

}  // namespace jobflow::helper
