#include "base/system.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

namespace jobflow {

std::string read_file(const std::string& path) {
  constexpr std::size_t max_size = std::size_t{16} << 20U;
  const auto failure = [&](int error) {
    return std::system_error(error, std::generic_category(), "cannot read " + path);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw failure(errno);
  std::string content;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    if (content.append(block.data(), size).size() > max_size) throw failure(EFBIG);
  }
  if (std::ferror(file.get()) != 0) throw failure(errno);
  return content;
}

std::string read_trimmed_file(const std::string& path) {
  constexpr const char* blanks = " \t\r\n";
  std::string content = read_file(path);
  content.erase(content.find_last_not_of(blanks) + 1);
  content.erase(0, content.find_first_not_of(blanks));
  return content;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

}  // namespace jobflow
