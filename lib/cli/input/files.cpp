#include "cli/input/files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

namespace jobflow::cli {
namespace {

namespace fs = std::filesystem;

// Stops just past the limit, which the parser then reports, so that an endless input is refused too.
std::string read_stream(std::FILE* stream) {
  std::string text;
  std::array<char, 65536> block{};
  while (text.size() <= json::max_yaml_size) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream);
    if (std::ferror(stream) != 0) throw std::system_error(errno, std::generic_category());
    if (size == 0) break;
    text.append(block.data(), size);
  }
  return text;
}

std::string read_path(const std::string& path) {
  if (path == "-") return read_stream(stdin);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw std::system_error(errno, std::generic_category());
  return read_stream(file.get());
}

std::vector<std::string> expand(const std::string& path, bool recursive) {
  std::error_code unreadable;
  if (path == "-" || !fs::is_directory(path, unreadable)) return {path};
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(path); entry != fs::end(entry); ++entry) {
    if (!recursive) entry.disable_recursion_pending();
    const fs::path extension = entry->path().extension();
    const bool manifest = extension == ".yaml" || extension == ".yml" || extension == ".json";
    if (manifest && !entry->is_directory()) files.push_back(entry->path().string());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

ManifestSet read_files(const FileOptions& options) {
  ManifestSet set;
  for (const std::string& path : options.paths) {
    for (const std::string& file : expand(path, options.recursive)) {
      const std::string title = file == "-" ? "STDIN" : file;
      try {
        set.add(title, read_path(file));
      } catch (const std::system_error& error) {
        set.problems.push_back({.file = title, .message = error.code().message()});
      }
    }
  }
  if (set.manifests.empty() && set.problems.empty() && set.others == 0) {
    throw std::runtime_error(fmt::format("no objects found in {}", fmt::join(options.paths, ", ")));
  }
  return set;
}

}  // namespace jobflow::cli
