#include "helper/transfer/tree.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

namespace jobflow::helper {
namespace {

namespace fs = std::filesystem;
using Kind = Entry::Kind;

constexpr fs::perms read_by_all = fs::perms::owner_read | fs::perms::group_read | fs::perms::others_read;
constexpr fs::perms run_by_all = fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec;

bool is_program(const fs::file_status& status) {
  return (status.permissions() & run_by_all) != fs::perms::none;
}

bool stays_inside(const fs::path& path) {
  return !path.empty() && path.is_relative() &&
         std::ranges::none_of(path, [](const fs::path& part) { return part == ".." || part == "." || part.empty(); });
}

}  // namespace

std::vector<Entry> list_tree(const fs::path& folder) {
  std::vector<Entry> entries;
  for (const fs::directory_entry& found : fs::recursive_directory_iterator(folder)) {
    const fs::file_status status = found.symlink_status();
    std::string path = found.path().lexically_relative(folder);
    if (fs::is_symlink(status)) {
      entries.push_back({Kind::Link, std::move(path), fs::read_symlink(found.path())});
    } else if (fs::is_directory(status)) {
      entries.push_back({Kind::Folder, std::move(path)});
    } else if (fs::is_regular_file(status)) {
      entries.push_back({is_program(status) ? Kind::Program : Kind::File, std::move(path), "", found.file_size()});
    }
  }
  return entries;
}

std::string encode_entry(const Entry& entry) {
  return static_cast<char>(entry.kind) + std::to_string(entry.size) + '\0' + entry.path + '\0' + entry.target + '\0';
}

std::optional<Entry> take_entry(std::string_view& text) {
  constexpr std::size_t longest_entry = 16'384;
  std::array<std::string_view, 3> fields;
  std::string_view rest = text;
  for (std::string_view& field : fields) {
    field = rest.substr(0, rest.find('\0'));
    if (field.size() > longest_entry) throw std::runtime_error("a name in the list of files is too long");
    if (field.size() == rest.size()) return std::nullopt;
    rest.remove_prefix(field.size() + 1);
  }
  const auto& [head, path, target] = fields;
  if (head.empty() || std::string_view("dfxl.").find(head.front()) == std::string_view::npos)
    throw std::runtime_error("the list of files is malformed");
  Entry entry{static_cast<Kind>(head.front()), std::string(path), std::string(target)};
  std::from_chars(head.data() + 1, head.data() + head.size(), entry.size);
  if (entry.kind != Kind::End && !stays_inside(entry.path))
    throw std::runtime_error("the list of files has a path that leads out of its folder");
  text = rest;
  return entry;
}

fs::path path_inside(const fs::path& folder, const Entry& entry) {
  fs::path path = folder;
  for (const fs::path& part : fs::path(entry.path)) {
    path /= part;
    if (fs::is_symlink(path)) throw std::runtime_error("the list of files has a path that leads through a link");
  }
  return path;
}

void restore_entry(const fs::path& folder, const Entry& entry) {
  // The pods of one job may each have made the same link.
  if (entry.kind == Kind::Link && fs::is_symlink(folder / entry.path)) return;
  const fs::path path = path_inside(folder, entry);
  if (entry.kind == Kind::Folder) fs::create_directories(path);
  if (entry.kind == Kind::Link) fs::create_symlink(entry.target, path);
  if (entry.kind == Kind::Program) fs::permissions(path, run_by_all, fs::perm_options::add);
}

// A file of another user, or one that another pod has just removed, is left as it is.
void open_to_all(const fs::path& folder) {
  std::error_code ignored;
  fs::permissions(folder, fs::perms::all, fs::perm_options::add, ignored);
  for (fs::recursive_directory_iterator each(folder, fs::directory_options::skip_permission_denied, ignored), end;
       each != end; each.increment(ignored)) {
    const fs::file_status status = each->symlink_status(ignored);
    if (!fs::is_directory(status) && !fs::is_regular_file(status)) continue;
    const fs::perms of_file = is_program(status) ? read_by_all | run_by_all : read_by_all;
    const fs::perms wanted = status.permissions() | (fs::is_directory(status) ? fs::perms::all : of_file);
    if (wanted != status.permissions()) fs::permissions(each->path(), wanted, ignored);
  }
}

void make_shared_folders(const fs::path& folder) {
  if (fs::is_directory(folder)) return;
  make_shared_folders(folder.parent_path());
  if (fs::create_directory(folder)) fs::permissions(folder, fs::perms::all, fs::perm_options::add);
}

void empty_folder(const fs::path& folder) {
  open_to_all(folder);
  const std::vector<fs::path> children(fs::directory_iterator(folder), {});
  for (const fs::path& child : children) fs::remove_all(child);
}

}  // namespace jobflow::helper
